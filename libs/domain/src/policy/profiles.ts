import { CODING_ASKS } from './coding-asks.js';
import { CONFINED_ALLOWS } from './coding-confined.js';
import { EVERYDAY_ALLOWS } from './coding-everyday.js';
import { ASK_EVERYTHING, type Policy, type Rule } from './policy.js';
import { GIT_INSPECTING, INSPECTING } from '../shell/read-only.js';

export const PROFILE_NAMES = ['custom', 'coding', 'read-only', 'strict', 'developer-friendly', 'permissive'] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

const withAnyArguments = (command: string): string => `${command} *`;

const inAnyDirectory = (rest: string): string[] =>
  ['git', 'git --no-pager', 'git -C *', 'git -C * --no-pager', 'git --no-pager -C *'].map((git) => `${git} ${rest}`);

/** The git settings that are safe to read. Others, such as `http.extraHeader`, can hold a credential. */
const GIT_SETTINGS = [
  'user.name',
  'user.email',
  'core.*',
  'branch.*',
  'remote.*.url',
  'init.defaultBranch',
  'pull.*',
  'push.*',
];
const GIT_LISTS = [
  'branch *',
  'tag *',
  'remote',
  'remote -v',
  'remote get-url *',
  ...GIT_SETTINGS.flatMap((key) => [`config ${key}`, `config --get ${key}`, `config --global --get ${key}`]),
];

/** Nothing here changes a file or runs the project's own code, so tests and builds are left to the user's rules. */
const READ_ONLY_RULES: readonly Rule[] = [
  {
    name: 'read-only-inspect',
    match: { commands: [...INSPECTING, 'command -v'].map(withAnyArguments) },
    action: 'allow',
  },
  {
    name: 'read-only-git',
    match: { commands: GIT_INSPECTING.map(withAnyArguments).flatMap(inAnyDirectory) },
    action: 'allow',
  },
  {
    name: 'read-only-git-lists',
    match: { commands: GIT_LISTS.flatMap(inAnyDirectory), readOnly: true },
    action: 'allow',
  },
  {
    name: 'read-only-versions',
    match: {
      commands: [
        'go version',
        'node -v',
        'npm -v',
        'python -V',
        'python3 -V',
        ...['git', 'node', 'npm', 'python', 'python3', 'cargo', 'rustc'].map((tool) => `${tool} --version`),
      ],
    },
    action: 'allow',
  },
  {
    name: 'read-only-date',
    // Not `date *`, since an operand that is not a format sets the clock.
    match: { commands: ['date', 'date -u'].flatMap((date) => [date, `${date} +*`, `${date} -I*`, `${date} -R`]) },
    action: 'allow',
  },
  { name: 'read-only-files', match: { kinds: ['read'], paths: ['**'] }, action: 'allow' },
];

const relayerRule = (name: string, start: string): Rule => ({
  name: `dev-friendly-${name}-readonly`,
  match: { riskLevels: ['low'], readOnly: true, commandRegex: String.raw`(?i)^\s*(?:${start})\b` },
  action: 'allow',
});

/** For configs from Relayer. They need low risk, which no command has, so they allow as little here as there. */
const DEVELOPER_FRIENDLY_RULES = [
  relayerRule(
    'git',
    String.raw`git\s+(?:status|diff|log|show|branch|tag|rev-parse|ls-files|describe|remote|stash|check-ignore)`,
  ),
  relayerRule('inspect', 'ls|dir|cat|head|tail|more|less|pwd|echo|which|where|type|file|stat|wc|findstr|grep|rg'),
  relayerRule(
    'test',
    String.raw`go\s+(?:test|vet|doc)|(?:npm|pnpm|yarn)\s+(?:run\s+)?(?:test|lint)|pytest|cargo\s+(?:test|check)|python\s+-m\s+(?:unittest|pytest)`,
  ),
];

function guarded(maxConsecutive: number, perMinute: number, rules: readonly Rule[]): Policy {
  const { guardrails, limits } = ASK_EVERYTHING;
  return {
    ...ASK_EVERYTHING,
    rules,
    guardrails: { ...guardrails, destructive: true, exfiltration: true, sensitivePaths: true, outsideWorkspace: true },
    limits: { ...limits, maxConsecutive, perMinute },
  };
}

const permissive = guarded(50, 120, []);

export const PROFILES: Readonly<Record<ProfileName, Policy>> = {
  custom: ASK_EVERYTHING,
  // The other guardrails would also hold harmless calls that an agent makes unasked, so rules do their work here.
  coding: {
    ...ASK_EVERYTHING,
    rules: [...CODING_ASKS, ...CONFINED_ALLOWS, ...EVERYDAY_ALLOWS],
    guardrails: { ...ASK_EVERYTHING.guardrails, sensitivePaths: true, openedFilesOnly: true },
  },
  'read-only': guarded(0, 0, READ_ONLY_RULES),
  strict: guarded(1, 10, []),
  'developer-friendly': guarded(10, 30, DEVELOPER_FRIENDLY_RULES),
  permissive: {
    ...permissive,
    defaultAction: 'allow',
    guardrails: { ...permissive.guardrails, outsideWorkspace: false },
  },
};
