import type { RunEvent } from '../run/model/events.js';
import { promptAbout, type Run, sessionOf } from '../run/model/state.js';
import { promptView } from './views/views.js';
import { isGuardrailReason, type Reason } from '../reasons.js';
import type { Projection } from './projection.js';

export interface Notice {
  readonly kind: 'pending_decision' | 'guardrail_blocked';
  readonly severity: 'warning' | 'critical';
  readonly runId: string;
  readonly agentId: string;
  readonly promptId: string;
  readonly seq: number;
  readonly reason: Reason;
  /** The prompt's redacted summary, which is safe to send off the machine. */
  readonly details: string;
}

/** A prompt raises one notice, at the moment when it first needs a person to answer it. */
export const notices = {
  handle(event: RunEvent, before: Run | undefined, after: Run): Notice | undefined {
    if (!before || event.type !== 'PromptEvaluated' || event.data.automatic) return undefined;
    const { agentId, promptId, reason } = event.data;
    const earlier = promptAbout(before, event)?.evaluation;
    // No notice if it needed a person before, or if it does because someone took the hand and so is looking at it.
    if (earlier && (!earlier.automatic || reason === 'operator_attached')) return undefined;
    const session = sessionOf(after, agentId);
    const prompt = promptAbout(after, event);
    const view = session && prompt && promptView(after, session, prompt);
    if (!view || view.status === 'typed_at_terminal') return undefined;
    const urgency = isGuardrailReason(reason)
      ? ({ kind: 'guardrail_blocked', severity: 'critical' } as const)
      : ({ kind: 'pending_decision', severity: 'warning' } as const);
    return { ...urgency, runId: after.id, agentId, promptId, seq: after.seq, reason, details: view.summary };
  },
} satisfies Projection<Notice | undefined>;
