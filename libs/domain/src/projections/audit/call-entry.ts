import { eventTypeOf } from '../../policy/policy.js';
import type { DataOf } from '../../run/model/events.js';
import type { AuditEntry } from './entry.js';

/** Relayer has no kind for a tool call, so one is an evaluation. A call that is held has the entries of its prompt. */
export function callEntry(call: DataOf<'ActionReported'>): AuditEntry | undefined {
  const { actionId, kind, subject, summary, gate, proposedAction, rule, reason } = call;
  if (gate === 'held') return undefined;
  const isAllowed = gate === 'allowed';
  return {
    kind: 'policy_evaluated',
    event_id: actionId,
    event_type: eventTypeOf(kind),
    subject: subject ?? summary,
    rule: rule ?? undefined,
    ...(isAllowed && { decision: 'allow', decision_by: 'policy' }),
    outcome: isAllowed ? 'applied' : gate === 'stopped' ? 'cancelled' : 'skipped',
    reason: isAllowed ? reason : `call_${gate}`,
    metadata: { proposed_action: proposedAction },
  };
}
