import type { Run, Session } from '../model/state.js';
import type { Charge, SubmittedPlan } from '../model/submission.js';
import type { ModelUsage } from '../model/usage.js';
import { sumOf, tokensIn, usageOf } from './totals.js';

/** A plan that has not ended counts with its whole share, so plans that run side by side cannot pass a limit together. */
export function chargeOf({ charge, share }: SubmittedPlan): Charge {
  return charge ?? { launches: share.launches, tokens: share.maxTokens ?? 0, costMicros: share.maxCostMicros ?? 0 };
}

/** What counts against an agent's limits on spend: its own usage, and that of the plans which it has submitted. */
export function chargedTo(session: Session): ModelUsage[] {
  const none = { model: '', requests: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const charges = session.submissions.plans.map(chargeOf);
  return [
    ...usageOf(session),
    ...charges.map(({ tokens, costMicros }) => ({ ...none, inputTokens: tokens, costMicros })),
  ];
}

/** A run's launches of tasks, with those of all the plans below it. */
export function launchesOf({ plan, sessions }: Run): number {
  const below = sumOf(sessions, ({ submissions }) => sumOf(submissions.plans, (each) => chargeOf(each).launches));
  return (plan?.launches ?? 0) + below;
}

export function chargeOfRun(run: Run): Charge {
  const spent = run.sessions.flatMap(chargedTo);
  const isUnpriced = spent.some(({ costMicros }) => costMicros === null);
  return {
    launches: launchesOf(run),
    tokens: sumOf(spent, tokensIn),
    costMicros: isUnpriced ? null : sumOf(spent, ({ costMicros }) => costMicros ?? 0),
  };
}
