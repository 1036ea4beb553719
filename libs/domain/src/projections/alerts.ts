import { findingInWords } from '../reasons.js';
import type { RunEvent } from '../run/model/events.js';
import { isAlive, type Run, sessionOf } from '../run/model/state.js';
import { lostEventsInWords, refusedFactInWords, silenceInWords, terminalFailureInWords } from '../troubles.js';
import type { Projection } from './projection.js';

/** Word that supervision itself is in trouble. It holds nothing that an agent wrote. */
export interface Alert {
  /** The same for each reader of the journal, so that it can be sent once. */
  readonly id: string;
  readonly kind:
    'delivery_uncertain' | 'runner_lost' | 'runner_silent' | 'events_lost' | 'journal_failed' | 'agent_unseen';
  readonly runId: string;
  readonly agentId?: string | undefined;
  readonly deliveryId?: string;
  readonly details: string;
}

export const alerts = {
  handle(event: RunEvent, before: Run | undefined, after: Run): Alert | undefined {
    const trouble = before && troubleIn(event, before);
    return trouble && { id: `${after.id}-e${after.seq}`, runId: after.id, ...trouble };
  },
} satisfies Projection<Alert | undefined>;

function troubleIn({ type, data }: RunEvent, run: Run): Omit<Alert, 'id' | 'runId'> | undefined {
  switch (type) {
    case 'DeliverySettled': {
      if (data.outcome !== 'fallback_delivery_uncertain') return undefined;
      const { agentId, deliveryId, finding } = data;
      const details = `Delivery ${deliveryId}: ${findingInWords(finding)}. Do not send it again. \`belay forensics ${deliveryId}\` shows what is known.`;
      return { kind: 'delivery_uncertain', agentId, deliveryId, details };
    }
    case 'RunnerLost': {
      // Whoever gave a runner up knows of it, and lost events have an alert of their own.
      if (data.givenUp) return undefined;
      const lost = run.sessions.filter(isAlive).length;
      return { kind: 'runner_lost', details: `Runner ${run.runnerId} died. Agents lost with it: ${lost}.` };
    }
    case 'RunnerSilent':
      return { kind: 'runner_silent', details: `${silenceInWords(data.since)} Check ${run.runnerId} and NATS.` };
    case 'EventsLost':
      return { kind: 'events_lost', details: lostEventsInWords(data) };
    case 'FactRefused': {
      // One alert is enough for an agent whose reports keep being refused.
      const details = refusedFactInWords(data);
      const isRepeat = sessionOf(run, data.about ?? '')?.notes.includes(details);
      return isRepeat ? undefined : { kind: 'agent_unseen', agentId: data.about ?? undefined, details };
    }
    case 'TerminalFailed':
      return { kind: 'agent_unseen', agentId: data.agentId, details: terminalFailureInWords(data) };
    default:
      return undefined;
  }
}

/** No event says this, since a journal cannot record its own failure. `at` tells one outage from the next. */
export function journalFailure(runId: string, at: number): Alert {
  const details = `The run takes no answer or input. The server's log has the cause. Fix it, then use \`belay thaw ${runId}\`.`;
  return { id: `${runId}-j${at}`, kind: 'journal_failed', runId, details };
}

/** False once the trouble has passed, so that nobody is told of it late. */
export function stillMatters({ kind, agentId, deliveryId }: Alert, run: Run): boolean {
  if (kind === 'runner_silent') return run.silentSince !== null;
  if (kind !== 'delivery_uncertain') return true;
  return sessionOf(run, agentId ?? '')?.uncertainDeliveries.some(({ delivery }) => delivery.id === deliveryId) ?? false;
}
