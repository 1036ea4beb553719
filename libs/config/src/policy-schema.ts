import { z } from 'zod';
import { LABEL_CHARS_MAX } from '#domain/menu';
import { commandPatternProblem } from '#domain/policy/command-pattern';
import { normalHostPattern } from '#domain/policy/hosts';
import { compileGlob } from '#domain/policy/path-glob';
import { COVERS, EVENT_TYPES, GUARDRAIL_KEYS, SUBJECT_MATCHERS, TRAITS, UNASKED } from '#domain/policy/policy';
import { PROFILE_NAMES } from '#domain/policy/profiles';
import { PROMPT_KINDS, RISKS, type PromptKind } from '#domain/question';
import {
  checked,
  count,
  duration,
  listOf,
  positiveDuration,
  problemOf,
  regex,
  text,
  uniqueBy,
  verbatim,
} from './values.js';

const RULES_MAX = 5_000;
const APPROVALS_MAX = 10;
const KINDS_READ: Record<(typeof SUBJECT_MATCHERS)[number], readonly PromptKind[]> = {
  commands: ['command'],
  paths: ['read', 'edit', 'write'],
  hosts: ['fetch', 'network'],
  tools: ['mcp'],
  questions: ['confirm', 'question'],
};

const action = z.enum(['allow', 'ask', 'deny']);
const pattern = text.max(4096);

const host = pattern
  .refine(
    (value) => normalHostPattern(value) !== undefined,
    'must be a name such as example.com, *.example.com or example.com:443, or a range such as 10.0.0.0/8, with no scheme or path',
  )
  .transform((value) => normalHostPattern(value) ?? value);

const glob = checked(pattern, (value) => {
  if (value.startsWith('!')) return 'cannot be negated; put a rule for the exception before this one';
  if (/\{[^}]*\//.test(value)) return 'has a `/` inside braces; write one glob for each path';
  return problemOf('glob', () => compileGlob(value, false));
});

const match = z
  .strictObject({
    commands: listOf(checked(pattern, commandPatternProblem)).describe(
      'Patterns for each simple command. A last lone * takes any further words.',
    ),
    paths: listOf(glob).describe(
      "Globs for files that are read, edited, written or redirected into, from the agent's directory.",
    ),
    hosts: listOf(host).describe(
      'The host of a fetch or a connection: a name, *.name for its subdomains, either with :port, or a range of addresses.',
    ),
    tools: listOf(pattern).describe('Names of MCP tools, with * as a wildcard.'),
    questions: listOf(pattern).describe(
      "The whole line of a yes/no question, or a menu's question, with * as a wildcard.",
    ),
    kinds: listOf(z.enum(PROMPT_KINDS)),
    event_types: listOf(z.enum(EVENT_TYPES)),
    agent_ids: listOf(text),
    risk_levels: listOf(z.enum(RISKS)),
    sensitive: z.boolean().describe('Whether the prompt asks for a credential.'),
    text_regex: regex.describe('RE2, on the summary and the subject.'),
    command_regex: regex.describe('RE2, on the command.'),
    path_regex: regex.describe('RE2, on each path that the prompt names.'),
    read_only: z.boolean().describe("Whether the command only inspects, or runs the project's checks."),
    traits: listOf(z.enum(TRAITS)).describe('What a simple command does, however it is spelled.'),
    in_workspace: z.boolean().describe('Whether all paths that it names are in the workspace, or directly in /tmp.'),
    sandboxed: z.boolean().describe('Whether the agent is confined.'),
  })
  .partial()
  .superRefine((given, context) => {
    const problem = (message: string) => context.addIssue({ code: 'custom', message });
    const [subject, other] = SUBJECT_MATCHERS.filter((key) => given[key]);
    if (Object.keys(given).length === 0) problem('needs at least one matcher, such as `commands`');
    if (subject && other)
      problem(`can never match, since no prompt has both \`${subject}\` and \`${other}\`; write two rules`);
    if (subject && given.kinds && !given.kinds.some((kind) => KINDS_READ[subject].includes(kind))) {
      problem(`can never match, since \`${subject}\` applies only to the kinds ${KINDS_READ[subject].join(', ')}`);
    }
  })
  .meta({ minProperties: 1 });

const rule = z
  .strictObject({
    name: text.max(200),
    match,
    action,
    reason: text.max(1000).optional().describe('What the agent is told when this rule denies.'),
    choose: listOf(text.max(LABEL_CHARS_MAX))
      .optional()
      .describe('For a menu: the exact label of the option to choose, or of each one to tick.'),
    lifts: listOf(z.enum(GUARDRAIL_KEYS)).optional().describe('The guardrails that do not stop what this rule allows.'),
    covers: listOf(z.enum(COVERS))
      .optional()
      .describe("What this allow's wildcards stand for besides plain words and known paths."),
    approvals: z
      .int()
      .min(1)
      .max(APPROVALS_MAX)
      .optional()
      .describe('For an ask: how many different people must allow.'),
  })
  .superRefine((given, context) => {
    if (given.approvals !== undefined && given.action !== 'ask')
      context.addIssue({ code: 'custom', path: ['approvals'], message: 'is only for a rule with `action: ask`' });
    for (const key of ['lifts', 'covers'] as const) {
      if (given[key] && given.action !== 'allow')
        context.addIssue({ code: 'custom', path: [key], message: 'is only for a rule with `action: allow`' });
    }
  })
  .refine(({ choose, action, match }) => !choose || (action === 'allow' && match.questions), {
    path: ['choose'],
    error: 'needs `action: allow`, and `questions` under `match` to say which menu it answers',
  });

export const policies = z
  .strictObject({
    profile: z
      .enum(PROFILE_NAMES)
      .describe("Base values, which the keys beside it override. Its rules come after the file's."),
    default_action: action.describe('For what no rule matches. `allow` holds for low-risk prompts only.'),
    unasked: z
      .enum(UNASKED)
      .describe(
        'For a tool call that no rule covers: `observe` journals it and leaves it to the agent, `ask` holds it.',
      ),
    require_gate: z
      .boolean()
      .describe('Refuse to run an agent whose tool calls Belay could judge, if its hooks are off.'),
    dry_run: z.boolean().describe('Evaluate and journal, but always ask.'),
    max_consecutive_auto_decisions: count.describe('Ask after this many automatic answers in a row. 0 is unlimited.'),
    rate_limit_per_minute: count.describe('Ask after this many automatic answers in 60 s. 0 is unlimited.'),
    repeat_window: duration.describe('The same prompt again within this time goes to a person. 2s unless set.'),
    unanswered: z
      .strictObject({ after: positiveDuration, action: z.enum(['deny']).optional() })
      .describe('Deny a prompt that nobody answered in time.'),
    guardrails: z
      .strictObject({
        block_destructive: z.boolean(),
        block_exfiltration: z.boolean(),
        block_sensitive_paths: z.boolean(),
        block_outside_workspace: z.boolean(),
        workspace_root: verbatim.trim(),
        blocked_patterns: z.array(regex.trim()),
      })
      .partial()
      .describe('Checks that turn any allow into an ask.'),
    rules: z
      .array(rule)
      .max(RULES_MAX)
      .superRefine(uniqueBy('name'))
      .describe('The first rule that matches a part decides it.'),
  })
  .partial();

export type PoliciesBlock = z.output<typeof policies>;
