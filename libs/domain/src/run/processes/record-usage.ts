import { fitsWildcard } from '../../policy/wildcard.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { Session } from '../model/state.js';
import type { ModelUsage, Price } from '../model/usage.js';
import { endRun } from './processes.js';
import { limitReached } from '../usage/limits.js';
import { chargedTo } from '../usage/charges.js';
import { addedBy } from '../usage/totals.js';

/** A report holds a process's totals, so one that is sent again, or follows one that was lost, counts nothing twice. */
export function recordUsage(
  draft: DecisionDraft,
  session: Session,
  report: FactOf<'UsageReported'>,
  fact: number,
): void {
  const { spending } = draft.run;
  const models = report.models.map((usage) => priced(usage, spending.prices));
  if (addedBy(models, session).length === 0) return;
  draft.add({ type: 'UsageReported', data: { agentId: report.agentId, process: report.process, models, fact } });
  endIfPastLimit(draft);
}

export function endIfPastLimit(draft: DecisionDraft): void {
  const reached = limitReached(draft.run.sessions.flatMap(chargedTo), draft.run.spending);
  if (reached) endRun(draft, reached);
}

/** The operator's first price that matches outranks the agent's own estimate, which knows nothing of their contract. */
function priced(usage: ModelUsage, prices: readonly Price[]): ModelUsage {
  const { model, requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = usage;
  const price = prices.find((each) => fitsWildcard(each.model.toLowerCase(), model.toLowerCase()));
  const costMicros = price
    ? Math.round(
        inputTokens * price.input +
          outputTokens * price.output +
          cacheReadTokens * price.cacheRead +
          cacheWriteTokens * price.cacheWrite,
      )
    : usage.costMicros;
  return { model, requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costMicros };
}
