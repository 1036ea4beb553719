import type { Actor } from '../actor.js';
import { eventTypeOf } from '../policy/policy.js';
import type { Envelope } from '../run/model/envelope.js';
import type { DataOf } from '../run/model/events.js';
import { outcomeOf, type Outcome } from '../run/model/finding.js';
import { type AuditEntry, SCHEMA_VERSION, SENSITIVE_SUMMARY } from './audit/entry.js';
import { isFailedEnd } from '../reasons.js';

const DELIVERY_REASONS: Readonly<Record<Outcome, string>> = {
  applied: 'delivery_applied',
  fallback_stale: 'fallback_stale',
  fallback_unsupported: 'fallback_unsupported',
  fallback_delivery_uncertain: 'delivery_uncertain',
};
const LINE_REASONS: Readonly<Record<Outcome, string>> = {
  applied: 'operator_input_applied',
  fallback_stale: 'operator_input_not_written',
  fallback_unsupported: 'operator_input_unsupported',
  fallback_delivery_uncertain: 'operator_input_delivery_uncertain',
};

/** Tells one run's events, given in order, as Relayer's audit entries. It remembers a little for each agent. */
export class AuditTrail {
  private sequence = 0;
  private readonly adapters = new Map<string, string>();
  private readonly prompts = new Map<string, DataOf<'PromptDetected'>>();
  /** What each delivery that is under way will repeat of its decision. */
  private readonly decisions = new Map<string, AuditEntry>();
  private readonly stops = new Map<string, DataOf<'StopRequested'>>();

  /** Undefined for an event that Relayer has no kind for. */
  entryFor(event: Envelope): AuditEntry | undefined {
    const told = this.tell(event);
    if (!told) return undefined;
    const agentId = 'agentId' in event.data ? event.data.agentId : undefined;
    return {
      schema_version: SCHEMA_VERSION,
      sequence: ++this.sequence,
      timestamp: event.at,
      entry_id: event.id,
      run_id: event.runId,
      kind: told.kind,
      ...(agentId !== undefined && {
        session_id: agentId,
        agent_id: agentId,
        backend: 'pty',
        adapter: this.adapters.get(agentId),
      }),
      decision_by: 'system',
      sensitive: false,
      ...told,
      ...(told.decision_by === 'human' && { summary: undefined }),
      ...(told.sensitive && { event_id: undefined, metadata: undefined }),
      journal_seq: event.seq,
    };
  }

  private tell({ type, data }: Envelope): AuditEntry | undefined {
    switch (type) {
      case 'RunStarted':
        for (const { agentId, adapter } of data.agents) this.adapters.set(agentId, adapter);
        return { kind: 'run_started', outcome: 'started', operator: data.actor.name };
      case 'RunHosted':
        for (const { agentId, adapter } of data.agents) this.adapters.set(agentId, adapter);
        return undefined;
      case 'RunEnded': {
        const failed = data.plan ? data.plan !== 'completed' : isFailedEnd(data.reason);
        const reason = data.plan && data.reason === 'completed' ? `plan_${data.plan}` : data.reason;
        return { kind: 'run_finished', outcome: failed ? 'failed' : 'succeeded', reason };
      }
      case 'RunnerLost':
        return backendError('runner_lost');
      case 'JournalRecovered':
        return backendError('audit_unavailable');

      case 'LaunchRequested':
        this.stops.delete(data.agentId);
        return undefined;
      case 'ProcessStarted':
        return { kind: 'session_started', outcome: 'started' };
      case 'LaunchFailed':
        return backendError('session_start_failed');
      case 'StopRequested':
        this.stops.set(data.agentId, data);
        return undefined;
      case 'StopFailed':
        return backendError('stop_unconfirmed');
      case 'ProcessExited':
        return this.exit(data);
      case 'ProcessLost':
        return { kind: 'session_finished', outcome: 'unknown', reason: 'process_lost' };
      case 'RecordingFinished': {
        const metadata = { recording_id: data.name, bytes: `${data.bytes}`, truncated: `${data.truncated}` };
        return { kind: 'recording_finished', outcome: 'finished', reason: 'recording_finished', metadata };
      }
      case 'RecordingFailed':
        return { kind: 'recording_finished', outcome: 'failed', reason: 'recording_failed' };

      case 'PromptDetected':
        this.prompts.set(data.agentId, data);
        return { kind: 'event_detected', ...this.about(data), outcome: 'detected', reason: 'event_detected' };
      case 'PromptEvaluated':
        return { kind: 'policy_evaluated', ...this.about(data), ...evaluation(data) };
      case 'PromptWithdrawn': {
        const reason = data.reason === 'agent_withdrew' ? 'agent_withdrew_occurrence' : data.reason;
        return { kind: 'event_withdrawn', ...this.about(data), outcome: 'cancelled', reason };
      }
      // Nobody knows which answer the keys gave, so this is no decision.
      case 'PromptAnsweredAtTerminal':
        return {
          kind: 'event_withdrawn',
          ...this.about(data),
          ...by(data.actor),
          outcome: 'cancelled',
          reason: 'answered_at_terminal',
        };

      case 'DecisionMade': {
        const decided = {
          ...this.about(data),
          decision: data.decision,
          decision_by: data.by,
          ...(data.actor && byConnected(data.actor)),
          delivery_id: data.deliveryId,
        };
        this.decisions.set(data.deliveryId, decided);
        return {
          kind: 'decision',
          ...decided,
          rule: data.rule ?? undefined,
          outcome: 'in_flight',
          reason: data.by === 'policy' ? 'decision_selected' : data.reason,
        };
      }
      case 'LineAccepted':
        return {
          ...write({ ...data, promptId: null }),
          ...by(data.actor),
          outcome: 'in_flight',
          reason: 'operator_input_started',
        };
      case 'DeliverySettled': {
        const decided = this.decisions.get(data.deliveryId) ?? (data.actor && by(data.actor));
        this.decisions.delete(data.deliveryId);
        const reason = (data.promptId === null ? LINE_REASONS : DELIVERY_REASONS)[data.outcome];
        return { ...write(data), ...decided, summary: undefined, outcome: data.outcome, reason };
      }
      case 'DeliveryReconciled':
        return { ...write(data), outcome: outcomeOf(data.finding), reason: `reconciled_${data.finding.verdict}` };
      case 'DeliveryResolved': {
        const outcome = data.as === 'written' ? 'applied' : 'skipped';
        return { ...write(data), ...by(data.actor), outcome, reason: `resolved_${data.as}` };
      }

      case 'HandTaken':
        return {
          kind: 'control_requested',
          ...byConnected(data.actor),
          outcome: 'applied',
          reason: 'control_taken_free',
        };
      case 'HandRequested':
        return {
          kind: 'control_requested',
          ...byConnected(data.actor),
          outcome: 'pending',
          reason: 'control_requested',
        };
      case 'HandRequestClosed':
        return data.reason === 'declined' && data.actor
          ? { kind: 'control_declined', ...byConnected(data.actor), outcome: 'applied', reason: 'control_declined' }
          : undefined;
      case 'HandReleased': {
        if (data.reason === 'granted') {
          return {
            kind: 'control_granted',
            ...byConnected(data.holder),
            outcome: 'applied',
            reason: 'control_granted',
          };
        }
        const chosen = data.reason === 'released';
        return {
          kind: 'control_released',
          ...byConnected(data.holder),
          decision_by: chosen ? 'human' : 'system',
          outcome: 'applied',
          reason: chosen ? 'control_released' : `control_released_${data.reason.replace('run_ended', 'run_end')}`,
        };
      }
      case 'TerminalAttached':
        return {
          kind: 'attach_started',
          ...byConnected(data.actor),
          outcome: 'applied',
          reason: 'operator_interactive_attached',
        };
      case 'TerminalDetached':
        return {
          kind: 'attach_finished',
          ...byConnected(data.actor),
          outcome: 'applied',
          reason: 'operator_interactive_detached',
        };
      default:
        return undefined;
    }
  }

  private about({ agentId, promptId }: { readonly agentId: string; readonly promptId: string }): AuditEntry {
    const prompt = this.prompts.get(agentId);
    if (prompt?.promptId !== promptId) return { event_id: promptId };
    const sensitive = prompt.kind === 'credential' || prompt.risk === 'high';
    return {
      event_id: promptId,
      event_type: eventTypeOf(prompt.kind),
      risk: prompt.risk,
      summary: sensitive ? SENSITIVE_SUMMARY : prompt.summary,
      subject: prompt.subject ?? undefined,
      sensitive,
    };
  }

  private exit({ agentId, process, exitCode, reason }: DataOf<'ProcessExited'>): AuditEntry {
    const stop = this.stops.get(agentId);
    const asked = stop?.process === process && reason === 'process_exit' ? stop : undefined;
    return {
      kind: 'session_finished',
      outcome: (asked ? asked.reason !== 'stalled' : exitCode === 0) ? 'finished' : 'failed',
      reason: asked
        ? {
            stop: 'operator_stop',
            restart: 'operator_restart',
            run_end: 'run_end',
            stalled: 'stalled',
            turn_ended: 'turn_ended',
          }[asked.reason]
        : reason,
      ...(asked?.actor && by(asked.actor)),
      ...(exitCode !== null && { metadata: { exit_code: `${exitCode}` } }),
    };
  }
}

function evaluation({
  action,
  proposedAction,
  rule,
  reason,
  automatic,
  dryRun,
}: DataOf<'PromptEvaluated'>): AuditEntry {
  return {
    rule: rule ?? undefined,
    decision: action,
    decision_by: 'policy',
    outcome: dryRun ? 'dry_run' : automatic ? 'in_flight' : 'ask',
    reason,
    metadata: {
      automatic: `${automatic}`,
      effective_action: action,
      proposed_action: proposedAction,
      mode: dryRun ? 'dry_run' : 'enforce',
    },
  };
}

function write({
  deliveryId,
  promptId,
}: {
  readonly deliveryId: string;
  readonly promptId: string | null;
}): AuditEntry {
  return { kind: promptId === null ? 'operator_input' : 'delivery', delivery_id: deliveryId };
}

function backendError(reason: string): AuditEntry {
  return { kind: 'backend_error', outcome: 'failed', reason, summary: 'backend_error' };
}

function by({ name }: Actor): AuditEntry {
  return { decision_by: 'human', operator: name };
}

function byConnected(actor: Actor): AuditEntry {
  return { ...by(actor), metadata: { operator: actor.name, role: actor.role, conn_id: actor.connection } };
}
