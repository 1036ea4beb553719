import { type Run, type Session } from '../model/state.js';
import type { Budget } from '../model/plan.js';
import type { Share } from '../model/submission.js';
import type { SpendLimits } from '../model/usage.js';
import { poolOf } from '../plans/spend.js';
import { countInWords, dollarsInWords } from '../usage/amounts.js';
import { chargedTo, launchesOf } from '../usage/charges.js';
import { MICROS_PER_USD, sumOf, tokensIn } from '../usage/totals.js';

/** Of a submitted plan below the run that a person started. */
export const DEPTH_MAX = 7;

/** What an agent's next plan can have. A limit on spend is half of what the agent has left, so that it can go on too. */
export interface Headroom extends SpendLimits {
  /** That of the next plan. */
  readonly depth: number;
  /** Less one for each task of the agent's own plan that has yet to start. */
  readonly launches: number;
}

export function headroomOf(run: Run, session: Session, launchesMax: number): Headroom {
  const queued = run.sessions.filter(({ task }) => task && !task.attempt && !task.outcome).length;
  const launches = Math.min(launchesMax, run.plan?.budget.launches ?? Infinity) - launchesOf(run) - queued;
  const { spent, limits } = poolOf(run, session);
  const tokens = Math.min(
    (limits.maxTokens ?? Infinity) - sumOf(spent, tokensIn),
    (run.plan?.budget.maxTokensPerTask ?? Infinity) - sumOf(chargedTo(session), tokensIn),
  );
  const cost = (limits.maxCostMicros ?? Infinity) - sumOf(spent, ({ costMicros }) => costMicros ?? 0);
  const half = (left: number) => Math.max(0, Math.floor(left / 2));
  return {
    depth: (run.plan?.submitter?.depth ?? 0) + 1,
    launches: Math.max(0, launches),
    ...(tokens < Infinity && { maxTokens: half(tokens) }),
    ...(cost < Infinity && { maxCostMicros: half(cost) }),
  };
}

/** Why a plan of this many tasks does not fit, with the limits on spend that it sets itself. */
export function whyPastHeadroom(headroom: Headroom, tasks: number, own: SpendLimits = {}): string | undefined {
  const exceeds = (key: keyof SpendLimits) => (own[key] || 1) > (headroom[key] ?? Infinity);
  const why =
    (headroom.depth > DEPTH_MAX &&
      `Plans may be nested ${DEPTH_MAX} deep, and this would be at depth ${headroom.depth}`) ||
    (tasks > headroom.launches && `The plan needs a launch for each of its tasks, which is ${tasks}`) ||
    (exceeds('maxTokens') && "The plan's max_tokens may be at most half of the tokens that its submitter has left") ||
    (exceeds('maxCostMicros') && "The plan's max_cost may be at most half of what its submitter has left");
  return why ? `${why}. ${headroomInWords(headroom)}` : undefined;
}

export function headroomInWords({ depth, launches, maxTokens, maxCostMicros }: Headroom): string {
  const left = [
    `${Math.max(0, DEPTH_MAX - depth + 1)} of ${DEPTH_MAX} levels`,
    `${countInWords(launches)} launch${launches === 1 ? '' : 'es'}`,
    maxTokens !== undefined && `${countInWords(maxTokens)} tokens`,
    maxCostMicros !== undefined && dollarsInWords(maxCostMicros / MICROS_PER_USD),
  ];
  return `Left for a plan: ${left.filter(Boolean).join(', ')}.`;
}

/** Half of the launches, which leaves some for other plans, unless its tasks need more. The headroom may have shrunk. */
export function shareOf(headroom: Headroom, tasks: number, budget: Budget): Share {
  const least = (key: keyof SpendLimits) => {
    const limit = Math.min(headroom[key] ?? Infinity, budget[key] ?? Infinity);
    return limit < Infinity && { [key]: limit };
  };
  const launches = Math.max(tasks, Math.ceil(headroom.launches / 2));
  return { launches, ...least('maxTokens'), ...least('maxCostMicros') };
}
