import { DEFAULT_PLAN_LIMITS, type PlanLimits, tightenLimits } from '#domain/run/plans/limits';
import type { Policy } from '#domain/policy/policy';
import { PROFILES } from '#domain/policy/profiles';
import { tighten, type Setting } from '#domain/policy/tighten';
import type { SandboxConfig } from '#domain/sandbox/settings';
import { findRepositoryConfig, type TextFile } from './config-file.js';
import { parseFile } from './parse-file.js';
import { patternNotices, settingsIn } from './policy-settings.js';
import { Problems, type KeyPath } from './problems.js';
import { narrowBy } from './sandbox-settings.js';

/** For each source of a config that may only tighten: the keys it may have beside `policies`, and why others are ignored. */
const SOURCES = {
  repository: {
    keys: ['version', '$schema', 'plans', 'sandbox'],
    why: "a repository's config may only tighten the policy",
  },
  caller: {
    keys: ['version', '$schema', 'agents', 'secrets', 'plans', 'sandbox'],
    why: "this token may only tighten the server's policy",
  },
};

const KEYS: Readonly<Record<Setting, string>> = {
  defaultAction: 'default_action',
  dryRun: 'dry_run',
  unasked: 'unasked',
  requireGate: 'require_gate',
  destructive: 'guardrails.block_destructive',
  exfiltration: 'guardrails.block_exfiltration',
  sensitivePaths: 'guardrails.block_sensitive_paths',
  outsideWorkspace: 'guardrails.block_outside_workspace',
  workspaceRoot: 'guardrails.workspace_root',
  blockedPatterns: 'guardrails.blocked_patterns',
  maxConsecutive: 'max_consecutive_auto_decisions',
  perMinute: 'rate_limit_per_minute',
  repeatWindowMs: 'repeat_window',
  denyUnansweredAfterMs: 'unanswered',
};

type TightenedPolicy = { policy: Policy; notices: string[] };

/** Applies the config that came with the repository in `cwd`, as far as it makes the policy stricter. */
export function tightenFor(cwd: string, policy: Policy): TightenedPolicy {
  const file = findRepositoryConfig(cwd);
  return file ? tightenBy(file, policy, 'repository') : { policy, notices: [] };
}

export function tightenBy({ path, text }: TextFile, policy: Policy, source: keyof typeof SOURCES): TightenedPolicy {
  const { keys, why } = SOURCES[source];
  const problems = new Problems(path);
  const { policies = {}, ...others } = parseFile(text, problems);
  const settings = settingsIn(policies);
  const ignored: KeyPath[] = Object.keys(others).flatMap((key) => (keys.includes(key) ? [] : [[key]]));

  // A profile's guardrails, limits and ask rules can tighten. Its allows are ignored.
  const profile = PROFILES[policies.profile ?? 'custom'];
  const { destructive, exfiltration, sensitivePaths, outsideWorkspace } = profile.guardrails;
  const guardrails = { destructive, exfiltration, sensitivePaths, outsideWorkspace };
  const defaultAction = profile === PROFILES.custom ? undefined : profile.defaultAction;
  const limits = { maxConsecutive: profile.limits.maxConsecutive, perMinute: profile.limits.perMinute };
  const based = tighten(policy, { rules: profile.rules, defaultAction, guardrails, limits });
  const profileLoosens = profile !== PROFILES.custom && based.ignored.length > 0;

  const tightened = tighten(based.policy, settings);
  for (const each of tightened.ignored) {
    const key = typeof each === 'string' ? KEYS[each].split('.') : ['rules', settings.rules.indexOf(each)];
    ignored.push(['policies', ...key]);
  }
  const notices = ignored.map((key) => problems.describe(key, `is ignored: ${why}`));
  if (profileLoosens)
    notices.push(problems.describe(['policies', 'profile'], 'is ignored where it would loosen the policy'));
  return { policy: tightened.policy, notices: [...notices, ...patternNotices(settings.rules, problems)] };
}

export function narrowSandbox(
  { path, text }: TextFile,
  granted: SandboxConfig,
  source: keyof typeof SOURCES,
): { sandbox: SandboxConfig; notices: string[] } {
  const problems = new Problems(path);
  const why = `${source === 'caller' ? 'this token' : "a repository's config"} may only turn the sandbox on or narrow it`;
  return narrowBy(parseFile(text, problems).sandbox ?? {}, path, granted, { problems, why });
}

export function tightenPlanLimits(
  file: TextFile | null | undefined,
  given: PlanLimits,
): { limits: PlanLimits; notices: string[] } {
  if (!file) return { limits: given, notices: [] };
  const problems = new Problems(file.path);
  const { max_launches: launches, ...wanted } = parseFile(file.text, problems).plans ?? {};
  const { limits, ignored } = tightenLimits(given, { ...wanted, launches });
  const paths = ignored.map((key) => ['plans', key === 'launches' ? 'max_launches' : key]);
  const why = (key = '') =>
    key in DEFAULT_PLAN_LIMITS || key === 'max_launches'
      ? 'is ignored where it would loosen the limits on plans'
      : "is ignored, since only the operator's own config may set it";
  const notices = paths.map((path) => problems.describe(path, why(path[1])));
  return { limits, notices };
}
