import { planSummary, type PlanSummary, taskSummary, type TaskSummary } from './plan-view.js';
import type { Choice, Question, ShownQuestion } from '../../question.js';
import { displayLine, displayText } from '../../redaction/display.js';
import type { Activity, Evaluation, HandMode } from '../../run/model/events.js';
import {
  isFrozen,
  phaseOf,
  type ProcessStatus,
  type Prompt,
  type PromptPhase,
  type Run,
  type Session,
} from '../../run/model/state.js';
import { isDenyOnly } from '../../run/prompts/answerable.js';
import { silenceInWords } from '../../troubles.js';
import type { EndReason } from '../../reasons.js';
import type { Coverage } from '../../run/model/action.js';
import type { Match } from '../../policy/policy.js';
import type { RememberedRule } from '../../policy/remembered-rule.js';
import { usageOfAll, type UsageView } from './usage-view.js';

const SUMMARY_CHARS = 120;
const LABEL_CHARS = 64;
const SUBJECT_CHARS = 2000;
const DETAIL_CHARS = 256;

export interface PromptView extends ShownQuestion, Pick<Question, 'kind' | 'exact' | 'risk' | 'screenDisagrees'> {
  readonly id: string;
  readonly runId: string;
  readonly agentId: string;
  readonly seq: number;
  readonly adapter: string;
  /** An earlier prompt that was answered without closing this dialog. That answer's key may still be queued. */
  readonly notTakenOf: string | null;
  /** The agent waits for a reply and shows no dialog, so it cannot be answered by keys in the agent's terminal. */
  readonly held: boolean;
  /** The tool call that it asks about, if that is known. */
  readonly actionId: string | null;
  /** `frozen` while its run's journal has failed. */
  readonly status: PromptPhase | 'frozen';
  readonly decisions: readonly Choice[];
  readonly takesText: boolean;
  /** It can be answered by choosing from `menu`. */
  readonly takesOptions: boolean;
  /** The journal lacks part of the request, so only someone who has fetched all of it can allow it. */
  readonly cut: boolean;
  readonly evaluation: Evaluation;
  /** The rules that an allow can have remembered. Absent if no remembered rule could allow it. */
  readonly proposal?: readonly Match[];
  /** Set if several different people must allow it. `by` names those who have. */
  readonly approvals?: { readonly needed: number; readonly rule: string; readonly by: readonly string[] };
  readonly detectedAt: string;
}

export interface AgentView {
  readonly runId: string;
  readonly agentId: string;
  readonly seq: number;
  readonly name: string;
  readonly adapter: string;
  readonly command: string;
  readonly cwd: string;
  /** A task that has not been launched is `queued`, or `not_run` once it never will be. */
  readonly status: ProcessStatus | 'waiting' | 'queued' | 'not_run';
  /** Its outcome as a task of a plan. Null until it has ended, and for any other agent. */
  readonly task: TaskSummary | null;
  readonly activity: Activity;
  readonly coverage: Coverage;
  /** Its hook is set up. The coverage becomes `actions` once that hook has called in. */
  readonly awaitsGate: boolean;
  /** The agent's own id for its last conversation, if it has named one. */
  readonly conversationId: string | null;
  /** It is confined. Each `ProcessStarted` event says what was mounted. */
  readonly sandboxed: boolean;
  readonly frozen: boolean;
  readonly frozenBy: 'audit_unavailable' | 'delivery_uncertain' | null;
  readonly uncertainDeliveries: readonly string[];
  readonly process: number;
  readonly pid: number | null;
  readonly exitCode: number | null;
  readonly signal: string | null;
  /** How its first turn ended, if it is a task or was launched to end with that turn. */
  readonly turn: Session['turn'];
  /** Why its process was last told to stop. */
  readonly stopReason: Session['stopReason'];
  /** What all its processes have spent. */
  readonly usage: UsageView;
  readonly restarting: boolean;
  /** False once its launch spec was lost with a runner. */
  readonly launchable: boolean;
  readonly holder: string | null;
  /** `chat` ends by itself after a sentence. `hold` lasts until it is released. */
  readonly hand: { readonly connection: string; readonly mode: HandMode } | null;
  /** Who has asked the holder for the hand. */
  readonly handRequest: { readonly name: string; readonly connection: string; readonly lapsesAt: string } | null;
  readonly notes: readonly string[];
}

export interface RunView {
  readonly runId: string;
  readonly seq: number;
  readonly status: 'live' | 'ending' | 'ended';
  readonly startedAt: string;
  readonly startedBy: string;
  readonly runnerId: string;
  readonly endedAt: string | null;
  readonly endReason: EndReason | null;
  readonly agentIds: readonly string[];
  readonly plan: PlanSummary | null;
}

export interface RunSnapshot extends RunView {
  readonly journalFailed: boolean;
  readonly agents: readonly AgentView[];
  readonly usage: UsageView;
  /** The prompts that wait on a person. */
  readonly pending: readonly PromptView[];
  /** The rules that are remembered for this run alone, if there are any. */
  readonly remembered?: readonly RememberedRule[];
}

const iso = (at: number) => new Date(at).toISOString();

export function runView(run: Run): RunView {
  return {
    runId: run.id,
    seq: run.seq,
    status: run.endedAt !== null ? 'ended' : run.endReason !== null ? 'ending' : 'live',
    startedAt: iso(run.startedAt),
    startedBy: run.startedBy.name,
    runnerId: run.runnerId,
    endedAt: run.endedAt === null ? null : iso(run.endedAt),
    endReason: run.endReason,
    agentIds: run.sessions.map(({ agent }) => agent.agentId),
    plan: planSummary(run),
  };
}

/** `journalFailed` comes from the caller, since a journal cannot record its own failure. */
export function runSnapshot(run: Run, journalFailed = false): RunSnapshot {
  const agents = run.sessions.map((session) => agentView(run, session, journalFailed));
  return {
    ...runView(run),
    journalFailed,
    agents,
    usage: usageOfAll(run.sessions),
    pending: pendingPrompts(run, journalFailed),
    ...rememberedField(run),
  };
}

export function rememberedField(run: Run): Pick<RunSnapshot, 'remembered'> {
  const remembered = run.remembered.filter(({ scope }) => scope === 'run');
  return remembered.length > 0 ? { remembered } : {};
}

export function agentView(run: Run, session: Session, journalFailed: boolean): AgentView {
  const { agent, exit, hand } = session;
  const frozenBy = journalFailed ? 'audit_unavailable' : isFrozen(session) ? 'delivery_uncertain' : null;
  return {
    runId: run.id,
    agentId: agent.agentId,
    seq: run.seq,
    name: displayLine(agent.name, LABEL_CHARS),
    adapter: agent.adapter,
    command: agent.command,
    cwd: agent.cwd,
    status: statusOf(session),
    task: taskSummary(session),
    activity: session.activity,
    coverage: session.coverage,
    awaitsGate: session.awaitsGate,
    conversationId: session.conversationId,
    sandboxed: agent.sandboxed ?? false,
    frozen: frozenBy !== null,
    frozenBy,
    uncertainDeliveries: session.uncertainDeliveries.map(({ delivery }) => delivery.id),
    process: session.process,
    pid: session.pid,
    exitCode: exit?.exitCode ?? null,
    signal: exit?.signal ?? null,
    turn: session.turn,
    stopReason: session.stopReason,
    usage: usageOfAll([session]),
    restarting: session.restartFor !== null,
    launchable: session.launchable,
    holder: hand?.holder.name ?? null,
    hand: hand && { connection: hand.holder.connection, mode: hand.mode },
    handRequest: hand?.request
      ? { name: hand.request.by.name, connection: hand.request.by.connection, lapsesAt: iso(hand.request.lapsesAt) }
      : null,
    notes: [...session.notes, ...silenceNote(run)].map((note) => displayLine(note, SUBJECT_CHARS)),
  };
}

function silenceNote({ id, silentSince }: Run): string[] {
  if (silentSince === null) return [];
  return [`${silenceInWords(silentSince)} If it is gone for good, use \`belay end ${id} --force\`.`];
}

function statusOf({ status, prompts, task }: Session): AgentView['status'] {
  if (task && !task.attempt && !task.outcome) return 'queued';
  if (task?.attempts === 0) return 'not_run';
  return status === 'running' && prompts.some(({ evaluation }) => evaluation) ? 'waiting' : status;
}

export function pendingPrompts(run: Run, journalFailed: boolean): PromptView[] {
  return run.sessions
    .flatMap((session) => promptViews(run, session))
    .filter(({ evaluation }) => !evaluation.automatic)
    .map((view) => (journalFailed ? { ...view, status: 'frozen' } : view));
}

export function promptViews(run: Run, session: Session): PromptView[] {
  return session.prompts.flatMap((prompt) => promptView(run, session, prompt) ?? []);
}

export function promptView(run: Run, session: Session, prompt: Prompt, { uncut = false } = {}): PromptView | undefined {
  const { agent } = session;
  if (!prompt.evaluation) return undefined;
  const { evaluation, offer, proposal, approvals } = prompt;
  const status = phaseOf(prompt, session);
  const atTerminal = prompt.typedOverBy !== null;
  const takesAnyAnswer = !atTerminal && !isDenyOnly(offer) && !approvals;
  const heldUp = atTerminal ? 'typed_at_terminal' : status === 'uncertain' ? 'delivery_uncertain' : undefined;
  return {
    id: prompt.id,
    runId: run.id,
    agentId: agent.agentId,
    seq: run.seq,
    adapter: agent.adapter,
    kind: prompt.kind,
    ...displayed(prompt, uncut),
    exact: prompt.exact,
    risk: prompt.risk,
    screenDisagrees: prompt.screenDisagrees,
    notTakenOf: prompt.notTakenOf,
    held: prompt.held,
    actionId: prompt.actionId,
    status,
    decisions: atTerminal ? [] : offer.decisions,
    takesText: takesAnyAnswer && offer.takesText,
    takesOptions: takesAnyAnswer && prompt.menu !== undefined,
    cut: prompt.cut,
    evaluation: {
      ...evaluation,
      rule: evaluation.rule === null ? null : displayLine(evaluation.rule, LABEL_CHARS),
      ...(heldUp && { automatic: false, reason: heldUp }),
    },
    ...(takesAnyAnswer && proposal && { proposal }),
    ...(approvals && {
      approvals: {
        needed: approvals.needed,
        rule: displayLine(approvals.rule, LABEL_CHARS),
        by: approvals.given.map(({ name }) => name),
      },
    }),
    detectedAt: iso(prompt.detectedAt),
  };
}

function displayed({ summary, subject, toolCall, menu }: Prompt, uncut: boolean): ShownQuestion {
  const bound = (chars: number) => (uncut ? Infinity : chars);
  const argument = ([name, value]: [string, string]) =>
    [displayLine(name, bound(LABEL_CHARS)), displayText(value, bound(DETAIL_CHARS))] as const;
  return {
    summary: displayLine(summary, SUMMARY_CHARS),
    subject: subject === null ? null : displayText(subject, bound(SUBJECT_CHARS)),
    toolCall: toolCall && {
      name: displayLine(toolCall.name, DETAIL_CHARS),
      arguments: Object.fromEntries(Object.entries(toolCall.arguments).map(argument)),
    },
    ...(menu && { menu }),
  };
}
