import { displayLine } from '../redaction/display.js';
import type { Envelope } from '../run/model/envelope.js';
import { actionOf, promptAbout, isAlive, isFrozen, type Run, sessionOf } from '../run/model/state.js';
import type { ModelUsage } from '../run/model/usage.js';
import { addedBy, MICROS_PER_USD } from '../run/usage/totals.js';
import { pendingPrompts } from './views/views.js';
import { isGuardrailReason } from '../reasons.js';
import type { Projection } from './projection.js';

const RULE_CHARS = 64;

export type Labels = Readonly<Record<string, string>>;

/** Each counter's help text, and then the names of its labels. */
export const COUNTERS = {
  sessions: ['Processes started.', 'adapter', 'agent_id'],
  events_detected: ['Prompts detected.', 'adapter', 'agent_id', 'event_type', 'risk', 'sensitive'],
  events_withdrawn: ['Prompts withdrawn.', 'adapter', 'agent_id'],
  decisions: ['Decisions made.', 'adapter', 'agent_id', 'decision', 'decision_by', 'rule'],
  guardrail_violations: ['Prompts that a guardrail stopped.', 'reason', 'rule'],
  operator_inputs: ['Lines that operators sent.', 'agent_id'],
  control_events: ['Changes of who holds or watches a terminal.', 'action', 'agent_id'],
  recording_events: ['Recordings begun and ended.', 'action', 'agent_id'],
  actions: ['Tool calls that agents reported, by what the gate did.', 'adapter', 'agent_id', 'kind', 'gate'],
  actions_ended: ['Tool calls, by how they ended.', 'adapter', 'agent_id', 'outcome'],
  tokens: ['Tokens that agents reported. `input` leaves out cached ones.', 'adapter', 'agent_id', 'model', 'kind'],
  cost_usd: ['Estimated cost, of the models that have a price.', 'adapter', 'agent_id', 'model'],
  turn_failures: ["Turns that ended on an error of the model's provider.", 'adapter', 'agent_id', 'class'],
  deliveries: ['Answers and lines, by how their write was settled.', 'outcome'],
} as const;
type CounterName = keyof typeof COUNTERS;

export type MetricSample =
  | { readonly counts: CounterName; readonly labels: Labels; readonly by?: number }
  | { readonly decidedAfterMs: number; readonly labels: Labels };

/** What each event adds to the metrics. Each series rests on one kind of event, so nothing is counted twice. */
export const metricSamples = {
  handle(event: Envelope, before: Run | undefined): MetricSample[] {
    const { type, data, at } = event;
    const prompt = promptAbout(before, event);
    const session = before && 'agentId' in data ? sessionOf(before, data.agentId) : undefined;
    if (!session) return [];
    const { agentId: agent_id, adapter } = session.agent;
    const count = (counts: CounterName, labels: Labels): MetricSample => ({ counts, labels });
    const control = (action: string) => [count('control_events', { action, agent_id })];
    const recording = (action: string) => [count('recording_events', { action, agent_id })];
    switch (type) {
      case 'ProcessStarted':
        return [count('sessions', { adapter, agent_id }), ...(data.recording ? recording('started') : [])];
      case 'RecordingFinished':
        return recording('finished');
      case 'RecordingFailed':
        return recording('failed');
      case 'ActionReported':
        return [count('actions', { adapter, agent_id, kind: data.kind, gate: data.gate })];
      case 'ActionEnded':
        // A second end only corrects the first.
        return actionOf(session, data.actionId)
          ? [count('actions_ended', { adapter, agent_id, outcome: data.outcome })]
          : [];
      case 'UsageReported':
        return addedBy(data.models, session).flatMap((added) => usageSamples(added, { adapter, agent_id }));
      case 'TurnFailed':
        return [count('turn_failures', { adapter, agent_id, class: data.class })];
      case 'PromptDetected': {
        const sensitive = String(data.kind === 'credential');
        return [count('events_detected', { adapter, agent_id, event_type: data.kind, risk: data.risk, sensitive })];
      }
      case 'PromptEvaluated': {
        const isNew = isGuardrailReason(data.reason) && prompt?.evaluation?.reason !== data.reason;
        return isNew ? [count('guardrail_violations', { reason: data.reason, rule: ruleLabel(data.rule) })] : [];
      }
      case 'PromptWithdrawn':
        return [count('events_withdrawn', { adapter, agent_id })];
      case 'DecisionMade': {
        const labels = { adapter, agent_id, decision_by: data.by };
        return [
          count('decisions', { ...labels, decision: data.decision, rule: ruleLabel(data.rule) }),
          { decidedAfterMs: prompt ? Math.max(0, Date.parse(at) - prompt.detectedAt) : 0, labels },
        ];
      }
      case 'LineAccepted':
        return [count('operator_inputs', { agent_id })];
      case 'DeliverySettled':
        return [count('deliveries', { outcome: data.outcome })];
      case 'HandTaken':
        return control('taken');
      case 'HandReleased':
        return control(data.reason === 'granted' ? 'granted' : 'released');
      case 'HandRequested':
        return control('requested');
      case 'HandRequestClosed':
        return control(data.reason);
      case 'TerminalAttached':
        return control('attached');
      case 'TerminalDetached':
        return control('detached');
      default:
        return [];
    }
  },
} satisfies Projection<MetricSample[]>;

function usageSamples({ model, costMicros, ...tokens }: ModelUsage, agent: Labels): MetricSample[] {
  const labels = { ...agent, model };
  const kinds = {
    input: tokens.inputTokens,
    output: tokens.outputTokens,
    cache_read: tokens.cacheReadTokens,
    cache_write: tokens.cacheWriteTokens,
  };
  return [
    ...Object.entries(kinds).map(([kind, by]): MetricSample => ({ counts: 'tokens', labels: { ...labels, kind }, by })),
    ...(costMicros === null ? [] : [{ counts: 'cost_usd', labels, by: costMicros / MICROS_PER_USD } as const]),
  ];
}

/** Gauges come from the state of the live runs, not from sums of events, so a restart does not skew them. */
export function gaugesOf(live: readonly Run[], outages: ReadonlySet<string>) {
  const sum = (countIn: (run: Run) => number) => live.reduce((total, run) => total + countIn(run), 0);
  return {
    sessions_active: sum(({ sessions }) => sessions.filter(isAlive).length),
    sessions_frozen: sum(({ id, sessions }) => sessions.filter(outages.has(id) ? isAlive : isFrozen).length),
    events_pending: sum((run) => pendingPrompts(run, false).length),
    journals_failed: sum(({ id }) => Number(outages.has(id))),
  };
}

function ruleLabel(rule: string | null): string {
  return rule === null ? 'default' : displayLine(rule, RULE_CHARS);
}
