import type { Actor } from '../actor.js';
import { eventTypeOf } from '../policy/policy.js';
import type { Envelope } from '../run/model/envelope.js';
import type { DataOf } from '../run/model/events.js';
import { outcomeOf, type Outcome } from '../run/model/finding.js';
import { promptAbout, type Prompt, type Run, sessionOf } from '../run/model/state.js';
import { callEntry } from './audit/call-entry.js';
import { type AuditEntry, SCHEMA_VERSION, SENSITIVE_SUMMARY } from './audit/entry.js';
import { isFailedEnd } from '../reasons.js';
import type { Projection } from './projection.js';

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
/** Other reasons for a stop keep their names. */
const STOP_REASONS: Readonly<Record<string, string>> = { stop: 'operator_stop', restart: 'operator_restart' };

/** Adds to its first argument. For the most frequent events, since spreading is slower and a run may have millions. */
const merge: (entry: AuditEntry, ...more: (AuditEntry | false | undefined)[]) => AuditEntry = Object.assign;

/** One run as audit entries in Relayer's format. An event that Relayer has no kind for has no entry. */
export class AuditTrail implements Projection<AuditEntry | undefined> {
  private sequence = 0;
  /** For each delivery that is under way, the fields of its decision, which its own entry repeats. */
  private readonly decisions = new Map<string, AuditEntry>();
  /** Each agent's latest request to stop, which says why its process then exits. */
  private readonly stops = new Map<string, DataOf<'StopRequested'>>();

  handle(event: Envelope, before: Run | undefined, after: Run): AuditEntry | undefined {
    const agentId = 'agentId' in event.data ? event.data.agentId : undefined;
    // An event that closes a prompt leaves none in the run after it.
    const run = event.type === 'PromptDetected' ? after : before;
    const session = run && agentId !== undefined ? sessionOf(run, agentId) : undefined;
    const fields = this.fieldsOf(event, promptAbout(run, event));
    if (!fields) return undefined;
    const common: AuditEntry = {
      schema_version: SCHEMA_VERSION,
      sequence: ++this.sequence,
      timestamp: event.at,
      entry_id: event.id,
      run_id: event.runId,
      kind: fields.kind,
      session_id: agentId,
      agent_id: agentId,
      backend: agentId === undefined ? undefined : 'pty',
      adapter: session?.agent.adapter,
      decision_by: 'system',
      sensitive: false,
    };
    return merge(
      common,
      fields,
      fields.decision_by === 'human' && { summary: undefined },
      fields.sensitive && { event_id: undefined, metadata: undefined },
      { journal_seq: event.seq },
    );
  }

  private fieldsOf({ type, data }: Envelope, prompt: Prompt | null | undefined): AuditEntry | undefined {
    switch (type) {
      case 'RunStarted':
        return { kind: 'run_started', outcome: 'started', operator: data.actor.name };
      case 'RunEnded': {
        const failed = data.plan ? data.plan !== 'completed' : isFailedEnd(data.reason);
        const reason = data.plan && data.reason === 'completed' ? `plan_${data.plan}` : data.reason;
        return { kind: 'run_finished', outcome: failed ? 'failed' : 'succeeded', reason };
      }
      case 'RunnerLost':
        return { ...backendError(data.givenUp ? 'runner_given_up' : 'runner_lost'), ...(data.actor && by(data.actor)) };
      case 'RunnerSilent':
        return backendError('runner_silent');
      case 'EventsLost':
        return backendError('events_lost');
      case 'FactRefused':
        return backendError('report_refused');
      case 'TerminalFailed':
        return backendError('backend_stream_failed');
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

      case 'ActionReported':
        return callEntry(data);
      case 'PromptDetected':
        return merge(about(data, prompt), { kind: 'event_detected', outcome: 'detected', reason: 'event_detected' });
      case 'PromptEvaluated':
        return merge(about(data, prompt), { kind: 'policy_evaluated' }, evaluation(data));
      case 'PromptWithdrawn': {
        const reason = data.reason === 'agent_withdrew' ? 'agent_withdrew_occurrence' : data.reason;
        return { kind: 'event_withdrawn', ...about(data, prompt), outcome: 'cancelled', reason };
      }
      // Belay cannot tell which answer the typed keys gave, so it does not report a decision.
      case 'PromptAnsweredAtTerminal':
        return {
          kind: 'event_withdrawn',
          ...about(data, prompt),
          ...by(data.actor),
          outcome: 'cancelled',
          reason: 'answered_at_terminal',
        };

      case 'DecisionMade': {
        const decided = merge(
          about(data, prompt),
          { decision: data.decision, decision_by: data.by },
          data.actor && byConnected(data.actor),
          { delivery_id: data.deliveryId },
        );
        const approvers = prompt?.approvals?.given.map(({ name }) => name).join(', ');
        if (approvers) merge(decided, { metadata: { ...decided.metadata, approved_by: approvers } });
        this.decisions.set(data.deliveryId, decided);
        const reason = data.by === 'policy' ? 'decision_selected' : data.reason;
        // A person decides what a rule has asked them about.
        const rule = data.rule ?? (data.actor && prompt?.evaluation?.rule) ?? undefined;
        return merge({ kind: 'decision' }, decided, { rule, outcome: 'in_flight', reason });
      }
      case 'LineAccepted':
        return { ...write(data), ...by(data.actor), outcome: 'in_flight', reason: 'operator_input_started' };
      case 'DeliverySettled': {
        const decided = this.decisions.get(data.deliveryId) ?? (data.actor && by(data.actor));
        this.decisions.delete(data.deliveryId);
        const reason = (data.promptId === null ? LINE_REASONS : DELIVERY_REASONS)[data.outcome];
        return merge(write(data), decided, { summary: undefined, outcome: data.outcome, reason });
      }
      case 'DeliveryReconciled':
        return { ...write(data), outcome: outcomeOf(data.finding), reason: `reconciled_${data.finding.verdict}` };
      case 'DeliveryResolved': {
        const outcome = data.as === 'written' ? 'applied' : 'skipped';
        return { ...write(data), ...by(data.actor), outcome, reason: `resolved_${data.as}` };
      }

      case 'HandTaken':
        return control('control_requested', data.actor, 'control_taken_free');
      case 'HandRequested':
        return { ...control('control_requested', data.actor), outcome: 'pending' };
      case 'HandRequestClosed':
        return data.reason === 'declined' && data.actor ? control('control_declined', data.actor) : undefined;
      case 'HandReleased': {
        if (data.reason === 'granted') return control('control_granted', data.holder);
        if (data.reason === 'released') return control('control_released', data.holder);
        const reason = `control_released_${data.reason.replace('run_ended', 'run_end')}`;
        return { ...control('control_released', data.holder, reason), decision_by: 'system' };
      }
      case 'TerminalAttached':
        return control('attach_started', data.actor, 'operator_interactive_attached');
      case 'TerminalDetached':
        return control('attach_finished', data.actor, 'operator_interactive_detached');
      default:
        return undefined;
    }
  }

  private exit({ agentId, process, exitCode, reason }: DataOf<'ProcessExited'>): AuditEntry {
    const stop = this.stops.get(agentId);
    const asked = stop?.process === process && reason === 'process_exit' ? stop : undefined;
    return {
      kind: 'session_finished',
      outcome: (asked ? asked.reason !== 'stalled' : exitCode === 0) ? 'finished' : 'failed',
      reason: asked ? (STOP_REASONS[asked.reason] ?? asked.reason) : reason,
      ...(asked?.actor && by(asked.actor)),
      ...(exitCode !== null && { metadata: { exit_code: `${exitCode}` } }),
    };
  }
}

function about({ promptId }: { readonly promptId: string }, prompt: Prompt | null | undefined): AuditEntry {
  if (prompt?.id !== promptId) return { event_id: promptId };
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

function evaluation(data: DataOf<'PromptEvaluated'>): AuditEntry {
  const { action, proposedAction, rule, reason, automatic, dryRun } = data;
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

function write({ deliveryId, promptId }: Pick<DataOf<'DeliverySettled'>, 'deliveryId' | 'promptId'>): AuditEntry {
  return { kind: promptId === null ? 'operator_input' : 'delivery', delivery_id: deliveryId };
}

/** A change of who holds or watches a terminal. */
function control(kind: string, actor: Actor, reason = kind): AuditEntry {
  return { kind, ...byConnected(actor), outcome: 'applied', reason };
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
