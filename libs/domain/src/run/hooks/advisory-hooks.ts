import { rulesFor } from '../evolve/evolve-hooks.js';
import type { RunEvent } from '../model/events.js';
import type { AdvisoryCall, HookEvent } from '../model/hook.js';
import { promptAbout, type Run, sessionOf } from '../model/state.js';

/** The advisory hooks that follow a decision's events. They are told only what the journal holds. */
export function advisoryCallsFor(before: Run, events: readonly RunEvent[]): AdvisoryCall[] {
  const { rules } = before.hooks;
  if (rules.length === 0) return [];
  const calls = (event: HookEvent, agentId: string, details: object) =>
    rulesFor(rules, event, agentId).map(({ name }) => ({ name, event, agentId, details }));
  return events.flatMap((event) => {
    const { type, data } = event;
    if (type === 'TaskEnded') {
      const { agentId, status, reason, attempts, durationMs } = data;
      return calls('after_task', agentId, { status, reason, attempts, durationMs });
    }
    if (type !== 'DeliverySettled') return [];
    const { agentId, deliveryId, promptId, outcome, actor } = data;
    const { kind = null, summary = null, subject = null } = promptAbout(before, event) ?? {};
    const decision = sessionOf(before, agentId)?.delivery?.answers?.decision ?? null;
    const by = actor?.name ?? 'policy';
    return calls('after_delivery', agentId, { deliveryId, promptId, kind, summary, subject, decision, by, outcome });
  });
}
