import { displayLine } from '../redaction/display.js';
import type { Envelope } from '../run/model/envelope.js';
import type { PlanStatus } from '../run/model/plan.js';
import { actionOf, isAlive, promptOf, type Prompt, type Run, type Session } from '../run/model/state.js';
import { isFailedEnd } from '../reasons.js';
import { Actions } from './actions.js';
import type { Projection } from './projection.js';
import type { ActionView } from './views/action-view.js';
import { usageOfAll, type UsageView, usageView } from './views/usage-view.js';

const TEXT_CHARS = 1000;
const RUN_KEY = 'run';

type Attributes = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** A finished span. Its `key` is unique in its run, and the same whoever reads the journal. */
export interface RunSpan {
  readonly key: string;
  readonly parentKey: string | undefined;
  readonly name: string;
  /** Milliseconds since 1970. */
  readonly start: number;
  readonly end: number;
  readonly isError: boolean;
  /** All from the journal, and so redacted. */
  readonly attributes: Attributes;
  /** The attributes that hold a command, a path or a question. */
  readonly subjects?: Attributes;
}

type Unended = Omit<RunSpan, 'end'>;

/** One run as a trace: its processes, their actions, and the waits for an answer. Each event gives the spans that it ends. */
export class RunSpans implements Projection<RunSpan[]> {
  private readonly actions = new Actions();
  private readonly openActions = new Map<string, ActionView>();
  /** How each open prompt has been answered so far. */
  private readonly answers = new Map<string, Attributes>();
  private readonly launchedAt = new Map<string, number>();

  handle(event: Envelope, before: Run | undefined, after: Run): RunSpan[] {
    const end = Date.parse(event.at);
    this.note(event, before, after);
    const changed = (before?.sessions ?? []).flatMap((was, at) => {
      const is = after.sessions[at];
      return is && is !== was ? this.endedBetween(was, is) : [];
    });
    const run = event.type === 'RunEnded' ? [runSpan(after, event.data.plan)] : [];
    return [...changed, ...run].map((span) => ({ ...span, end }));
  }

  private note(event: Envelope, before: Run | undefined, after: Run): void {
    const { type, data, at, seq } = event;
    for (const view of this.actions.handle(event, before, after))
      if (view.seq === seq || this.openActions.has(view.actionId)) this.openActions.set(view.actionId, view);
    this.actions.takeOld();
    if (type === 'LaunchRequested') this.launchedAt.set(data.agentId, Date.parse(at));
    if (type === 'DecisionMade')
      this.answers.set(data.promptId, { 'belay.decision': data.decision, 'belay.by': data.actor?.name ?? 'policy' });
    if (type === 'PromptAnsweredAtTerminal') this.answers.set(data.promptId, { 'belay.by': data.actor.name });
    if (type === 'PromptWithdrawn' && !this.answers.has(data.promptId))
      this.answers.set(data.promptId, { 'belay.withdrawn': data.reason });
  }

  private endedBetween(was: Session, is: Session): Unended[] {
    const { agentId } = was.agent;
    const waits = was.prompts.filter(({ id }) => !promptOf(is, id)).map((prompt) => this.waitSpan(prompt, was));
    const isOpen = (id: string) =>
      actionOf(is, id) ?? is.prompts.find((prompt) => (prompt.actionId ?? prompt.id) === id);
    const ended = [...this.openActions.values()].filter((view) => view.agentId === agentId && !isOpen(view.actionId));
    for (const { actionId } of ended) this.openActions.delete(actionId);
    const actions = ended.filter(({ verdict }) => verdict !== 'withdrawn').map((view) => actionSpan(view, was));
    const process = isAlive(was) && !isAlive(is) ? [processSpan(is, this.launchedAt.get(agentId) ?? 0)] : [];
    return [...waits, ...actions, ...process];
  }

  private waitSpan({ id, actionId, kind, summary, detectedAt, evaluation }: Prompt, session: Session): Unended {
    const action = this.openActions.get(actionId ?? id);
    const answer = this.answers.get(id);
    this.answers.delete(id);
    return {
      key: `wait ${id}`,
      parentKey: action && action.verdict !== 'withdrawn' ? `action ${action.actionId}` : processKey(session),
      name: `wait ${kind}`,
      start: detectedAt,
      isError: false,
      attributes: {
        'belay.agent.id': session.agent.agentId,
        'belay.prompt.id': id,
        'belay.rule': evaluation?.rule,
        ...answer,
      },
      subjects: { 'belay.summary': shown(summary) },
    };
  }
}

const shown = (text: string | null) => text && displayLine(text, TEXT_CHARS);
const processKey = ({ agent, process }: Session) => `process ${process} ${agent.agentId}`;

function runSpan(run: Run, plan: PlanStatus | undefined): Unended {
  return {
    key: RUN_KEY,
    parentKey: undefined,
    name: run.plan ? 'plan' : 'run',
    start: run.startedAt,
    isError: plan === 'failed' || (run.endReason !== null && isFailedEnd(run.endReason)),
    attributes: {
      'belay.started_by': run.startedBy.name,
      'belay.end_reason': run.endReason,
      'belay.plan.status': plan,
      ...usageAttributes(usageOfAll(run.sessions)),
    },
  };
}

function processSpan(session: Session, start: number): Unended {
  const { agent, status, exit, usage } = session;
  return {
    key: processKey(session),
    parentKey: RUN_KEY,
    name: `agent ${agent.agentId}`,
    start,
    isError: status === 'failed' || status === 'lost' || (status === 'exited' && exit?.exitCode !== 0),
    attributes: {
      'belay.agent.id': agent.agentId,
      'belay.adapter': agent.adapter,
      'belay.status': status,
      'process.exit.code': exit?.exitCode,
      ...usageAttributes(usageView(usage)),
    },
    subjects: { 'belay.command': shown(agent.command) },
  };
}

function actionSpan(view: ActionView, session: Session): Unended {
  return {
    key: `action ${view.actionId}`,
    parentKey: processKey(session),
    name: `action ${view.kind}`,
    start: Date.parse(view.at),
    isError: view.outcome === 'failed',
    attributes: {
      'belay.agent.id': view.agentId,
      'belay.seq': view.seq,
      'belay.verdict': view.verdict,
      'belay.by': view.by,
      'belay.rule': view.rule,
      'belay.outcome': view.outcome,
      'gen_ai.tool.name': view.tool,
      'process.exit.code': view.exitCode,
    },
    subjects: { 'belay.subject': shown(view.subject ?? view.summary) },
  };
}

/** Not OpenTelemetry's `gen_ai.usage`, whose input includes the cached tokens. */
function usageAttributes(usage: UsageView): Attributes {
  return {
    'belay.usage.input_tokens': usage.inputTokens,
    'belay.usage.output_tokens': usage.outputTokens,
    'belay.usage.cache_read_tokens': usage.cacheReadTokens,
    'belay.usage.cache_write_tokens': usage.cacheWriteTokens,
    'belay.usage.cost_usd': usage.costUsd,
    'belay.usage.models': usage.models.join() || undefined,
  };
}
