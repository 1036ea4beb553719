import type { RunEvent } from '../run/model/events.js';
import { type Run, sessionOf } from '../run/model/state.js';
import { promptView } from './views/views.js';
import { isGuardrailReason, type Reason } from '../reasons.js';

export interface Notice {
  readonly kind: 'pending_decision' | 'guardrail_blocked';
  readonly severity: 'warning' | 'critical';
  readonly runId: string;
  readonly agentId: string;
  readonly promptId: string;
  readonly seq: number;
  readonly reason: Reason;
  /** The view's summary, which is safe to send off the machine. */
  readonly details: string;
}

/** A prompt raises one notice, at the moment when it first becomes a person's to answer. */
export function noticeFor(before: Run, event: RunEvent, after: Run): Notice | undefined {
  if (event.type !== 'PromptEvaluated' || event.data.automatic) return undefined;
  const { agentId, promptId, reason } = event.data;
  const earlier = sessionOf(before, agentId)?.prompt?.evaluation;
  // Whoever took the hand is at the terminal already, and whoever answered gets the refusal.
  if (earlier && (!earlier.automatic || reason === 'operator_attached')) return undefined;
  const session = sessionOf(after, agentId);
  const view = session && promptView(after, session);
  if (!view || view.status === 'typed_at_terminal') return undefined;
  const urgency = isGuardrailReason(reason)
    ? ({ kind: 'guardrail_blocked', severity: 'critical' } as const)
    : ({ kind: 'pending_decision', severity: 'warning' } as const);
  return { ...urgency, runId: after.id, agentId, promptId, seq: after.seq, reason, details: view.summary };
}
