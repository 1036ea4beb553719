import type { SpendLimitReason } from '../../reasons.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import { type Run, type Session, sessionOf } from '../model/state.js';
import type { ModelUsage, SpendLimits } from '../model/usage.js';
import { requestStop } from '../processes/processes.js';
import { hasSpendLimit, limitReached } from '../usage/limits.js';
import { chargedTo } from '../usage/charges.js';
import { callsModel, sumOf, tokensIn } from '../usage/totals.js';

/** Stops each running task whose limit is spent. All are judged from one state, which has every report so far. */
export function stopTasksPastLimits(draft: DecisionDraft): void {
  const { run } = draft;
  for (const session of hasSpendLimit(run) ? run.sessions : []) {
    const isWorking = session.task?.attempt?.stopReason === null && session.turn === null;
    const isAlive = session.status === 'running' || session.status === 'starting';
    const reason = isWorking && isAlive ? limitReachedBy(run, session) : undefined;
    if (reason) requestStop(draft, session, { reason });
  }
}

/** The limit that leaves a task nothing more to spend. */
export function limitReachedBy(run: Run, session: Session): SpendLimitReason | undefined {
  if (!run.plan || !hasSpendLimit(run) || !callsModel(session)) return undefined;
  const { maxTokensPerTask = Infinity } = run.plan.budget;
  if (sumOf(chargedTo(session), tokensIn) >= maxTokensPerTask) return 'task_token_limit';
  const { spent, limits } = poolOf(run, session);
  return limitReached(spent, limits);
}

/**
 * The limits that an agent shares with others, and what they have spent. In a plan, the tasks with dependencies have a
 * reserve in proportion to their number, so that those before them cannot starve them. They also get what the others leave.
 */
export function poolOf(run: Run, session: Session): { spent: ModelUsage[]; limits: SpendLimits } {
  if (!run.plan) return { spent: run.sessions.flatMap(chargedTo), limits: run.spending };
  const { maxTokens, maxCostMicros } = run.plan.budget;
  const spenders = run.sessions.filter((each) => callsModel(each) && !each.task?.kept);
  const later = spenders.filter((each) => hasDependencies(run, each));
  const first = spenders.filter((each) => !later.includes(each));
  const [own, others] = hasDependencies(run, session) ? [later, first] : [first, later];
  const shareOf = (total: number | undefined, amountOf: (usage: ModelUsage) => number) => {
    if (total === undefined) return undefined;
    const reserve = Math.floor((total * later.length) / spenders.length);
    const spentByOthers = sumOf(others.flatMap(chargedTo), amountOf);
    if (own === first) return total - Math.max(reserve, spentByOthers);
    return first.every(({ task }) => task?.outcome) ? Math.max(reserve, total - spentByOthers) : reserve;
  };
  const limits = {
    maxTokens: shareOf(maxTokens, tokensIn),
    maxCostMicros: shareOf(maxCostMicros, ({ costMicros }) => costMicros ?? Infinity),
  };
  return { spent: own.flatMap(chargedTo), limits };
}

/** A plan's setup comes before every task, and so sets none apart. */
function hasDependencies(run: Run, { task }: Session): boolean {
  return task?.dependsOn.some((id) => sessionOf(run, id)?.task?.added !== 'setup') ?? false;
}
