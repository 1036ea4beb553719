import { repeatWindowMs, STRICTNESS, type Guardrails, type Policy, type Rule, type Unasked } from './policy.js';
import type { Action, PolicyLimits } from './verdict.js';

/** The settings that a file states. One that it leaves out is absent, which is not the same as `false` or 0. */
export interface PolicySettings {
  readonly rules: readonly Rule[];
  readonly defaultAction?: Action;
  readonly dryRun?: boolean;
  readonly unasked?: Unasked;
  readonly requireGate?: boolean;
  readonly guardrails: Partial<Guardrails>;
  readonly limits: Partial<PolicyLimits>;
}

export type Setting =
  | 'defaultAction'
  | 'dryRun'
  | 'unasked'
  | 'requireGate'
  | Exclude<keyof Guardrails, 'openedFilesOnly'>
  | keyof PolicyLimits;

export interface Tightened {
  readonly policy: Policy;
  /** What would have loosened the policy, and was left out. */
  readonly ignored: readonly (Setting | Rule)[];
}

const SWITCHES = ['destructive', 'exfiltration', 'sensitivePaths', 'outsideWorkspace'] as const;

/** Applies settings from a source that is not trusted. Whatever they say, no verdict becomes more lenient. */
export function tighten(policy: Policy, wanted: PolicySettings): Tightened {
  const ignored: (Setting | Rule)[] = wanted.rules.filter((rule) => rule.action === 'allow');
  const stricter = <T>(setting: Setting, current: T, value: T | undefined, strictness: (value: T) => number): T => {
    if (value === undefined) return current;
    if (strictness(value) >= strictness(current)) return value;
    ignored.push(setting);
    return current;
  };
  const bound = (limit: number | null) => (limit ? -limit : -Infinity);

  const guardrails = { ...policy.guardrails };
  for (const name of SWITCHES) guardrails[name] = stricter(name, guardrails[name], wanted.guardrails[name], Number);
  guardrails.blockedPatterns = [...guardrails.blockedPatterns, ...(wanted.guardrails.blockedPatterns ?? [])];
  if (wanted.guardrails.workspaceRoot !== undefined) ignored.push('workspaceRoot');

  const limit = <K extends keyof PolicyLimits>(name: K, strictness: (value: PolicyLimits[K]) => number) =>
    stricter<PolicyLimits[K]>(name, policy.limits[name], wanted.limits[name], strictness);
  const limits: PolicyLimits = {
    maxConsecutive: limit('maxConsecutive', bound),
    perMinute: limit('perMinute', bound),
    repeatWindowMs: limit('repeatWindowMs', (ms) =>
      repeatWindowMs({ ...policy, limits: { ...policy.limits, repeatWindowMs: ms } }),
    ),
    denyUnansweredAfterMs: limit('denyUnansweredAfterMs', bound),
  };

  const restrictions = [...policy.restrictions, ...wanted.rules.filter((rule) => rule.action !== 'allow')];
  // A real dry run would also turn denies into asks, which is more lenient. This rule turns only allows into asks.
  if (stricter('dryRun', policy.dryRun, wanted.dryRun, Number) && !policy.dryRun) {
    restrictions.push({ name: 'dry_run', match: {}, action: 'ask' });
  }
  const defaultAction = stricter(
    'defaultAction',
    policy.defaultAction,
    wanted.defaultAction,
    (action) => STRICTNESS[action],
  );
  const unasked = stricter('unasked', policy.unasked, wanted.unasked, (value) => Number(value === 'ask'));
  const requireGate = stricter('requireGate', policy.requireGate ?? false, wanted.requireGate, Number);
  const gate = { ...(unasked && { unasked }), ...(requireGate && { requireGate }) };
  return { policy: { ...policy, defaultAction, restrictions, guardrails, limits, ...gate }, ignored };
}
