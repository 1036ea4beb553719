import { isDeepStrictEqual } from 'node:util';
import type { AgentCall, Held, HeldRequest } from '#agents';
import type { Choice, Question, ResolvedPaths } from '#domain/question';
import { displayLine } from '#domain/redaction/display';
import { hasRun, type ActionResult } from '#domain/run/model/action';
import type { CallReported, PromptOpened, ReportedQuestion } from '#domain/run/model/facts';
import type { GateResult } from '#domain/run/model/hook';
import { couldShow, sameKind, type AmountWritten } from '#terminal';
import type { Notes } from '#platform/notes';
import {
  digestOf,
  questionReports,
  truncatedToFit,
  withoutChanges,
  type ProcessContext,
  type ReportPorts,
} from './question-reports.js';

/** Some calls never report their end. Past this many, the oldest that is not held is given up as unknown. */
const OPEN_MAX = 256;
const TOOL_CHARS = 128;
const NOT_RUN: ActionResult = { outcome: 'not_run', exitCode: null };
const UNKNOWN: ActionResult = { outcome: 'unknown', exitCode: null };

interface OpenCall {
  readonly actionId: string;
  readonly call: AgentCall;
  /** The agent has asked about it and had its answer, so a later dialog in the same words is about another call. */
  readonly wasAsked: boolean;
}

/** A call or a request for which the agent waits. Its id is that of its prompt, if it becomes one. */
export interface HeldPrompt {
  readonly id: string;
  readonly held: Held;
  readonly question: Question;
  readonly resolvedPaths: ResolvedPaths;
  readonly action: PromptOpened['action'];
}

/** A held prompt, as the next runner needs it to know its call or request when that comes again. */
interface NotedHold extends Omit<HeldPrompt, 'held' | 'question'> {
  readonly digest: string;
  /** Undefined for a request. */
  readonly tool: string | undefined;
}

/** Reports a process's tool calls, and keeps each waiting until the supervisor releases it or orders a reply. */
export class CallGate {
  /** By action id, oldest first. */
  private readonly open = new Map<string, OpenCall>();
  private readonly waiting = new Map<string, HeldPrompt>();
  /** Each call that was reported as not run, by the agent's id, in case it ran after all. */
  private readonly notRun = new Map<string, { readonly actionId: string; readonly willFail: boolean }>();
  /** What an earlier runner held, until it is found to wait still or known not to. */
  private readonly earlier = new Map<string, NotedHold>();
  private readonly notes: Readonly<Record<'open' | 'waiting', Notes>>;
  private readonly describe;
  private isOver = false;

  constructor(
    private readonly context: ProcessContext,
    ports: ReportPorts,
  ) {
    this.describe = questionReports(context, ports);
    this.notes = { open: context.notes.at('calls'), waiting: context.notes.at('holds') };
    for (const [id, call] of this.notes.open.values<OpenCall>()) this.open.set(id, call);
    for (const [id, hold] of this.notes.waiting.values<NotedHold>()) this.earlier.set(id, hold);
  }

  /** Call once an adopted process has reported again all that it still waits for. */
  withdrawEarlier(): void {
    for (const hold of this.earlier.values()) this.withdraw(hold);
    this.earlier.clear();
  }

  get isHolding(): boolean {
    return this.waiting.size > 0;
  }

  get isRunningCommand(): boolean {
    return [...this.open.values()].some(({ call }) => call.question.kind === 'command' || call.question.kind === 'mcp');
  }

  heldPrompt(promptId: string | null): HeldPrompt | undefined {
    return promptId === null ? undefined : this.waiting.get(promptId);
  }

  called(call: AgentCall): void {
    if (this.isOver) return;
    const resumed = call.hold && this.holdAgain(call.hold, call.question, call.tool);
    if (resumed) return this.keepOpen({ actionId: resumed, call, wasAsked: false });
    const oldest = this.open.size < OPEN_MAX ? undefined : [...this.open.keys()].find((id) => !this.waiting.has(id));
    this.close(oldest, UNKNOWN);
    const { question, hold } = call;
    const actionId = this.context.nextPromptId();
    const described = this.describe(question);
    this.keepOpen({ actionId, call, wasAsked: false });
    if (hold) {
      const action = { id: actionId, isWhole: true };
      this.hold({ id: actionId, held: hold, question, resolvedPaths: described.surroundings, action }, call.tool);
    }
    const fact = this.factOf(call, actionId, described);
    this.context.report(truncatedToFit(fact));
  }

  /** Reports a waiting call again with the gate hooks' result, since the supervisor keeps no raw question. */
  checked(actionId: string, hooks: GateResult): void {
    const call = this.open.get(actionId)?.call;
    if (call)
      this.context.report(truncatedToFit({ ...this.factOf(call, actionId, this.describe(call.question)), hooks }));
  }

  /** Returns the id of its prompt, unless the process has ended. */
  asked(request: HeldRequest): string | undefined {
    const { question } = request;
    if (this.isOver) return undefined;
    const resumed = this.holdAgain(request, question);
    if (resumed) return resumed;
    const id = this.context.nextPromptId();
    const described = this.describe(question);
    const action = this.actionFor(question, request.callId);
    this.dialogAnswered(action?.id);
    this.hold({ id, held: request, question, resolvedPaths: described.surroundings, action });
    const policyOnly = request.unanswered && true;
    const prompt = { promptId: id, guardMs: 0, notTakenOf: null, held: true, action, policyOnly };
    this.context.report(truncatedToFit<PromptOpened>({ type: 'PromptOpened', ...described, ...prompt }));
    return id;
  }

  /** Lets a call go on that the journal now has, and that nothing holds. A repeat does nothing. */
  release(actionId: string): void {
    if (this.endHold(actionId)) this.open.get(actionId)?.call.hold?.release();
  }

  /** Ends a request that was for the policy alone, and that the policy did not answer. */
  leaveUnanswered(promptId: string): void {
    const prompt = this.waiting.get(promptId);
    if (!prompt?.held.unanswered) return;
    this.withdraw(prompt);
    prompt.held.unanswered();
  }

  /** Each prompt takes one reply, whatever becomes of it. */
  async reply(prompt: HeldPrompt, choice: Choice, deadlineMs: number, message?: string): Promise<AmountWritten> {
    if (!this.endHold(prompt.id)) return 'none';
    const written = await prompt.held.reply(choice, deadlineMs, message);
    if (written === 'none') this.withdraw(prompt);
    else if (written === 'all' && choice === 'deny' && prompt.action?.isWhole)
      this.close(prompt.action.id, NOT_RUN, prompt.held.isOwnTool);
    return written;
  }

  /** A denial of this call has reached the agent. */
  refused(actionId: string): void {
    this.close(actionId, NOT_RUN);
  }

  abandoned(held: Held): void {
    for (const prompt of this.waiting.values()) if (prompt.held === held) this.withdraw(prompt);
  }

  ended(id: string, result: ActionResult): void {
    const actionId = [...this.open.values()].find(({ call }) => call.id === id)?.actionId;
    const misreported = this.notRun.get(id);
    if (actionId !== undefined) this.close(actionId, result);
    else if (misreported && hasRun(result) && this.notRun.delete(id)) {
      if (!misreported.willFail || result.outcome !== 'failed') this.reportEnd(misreported.actionId, result);
    }
  }

  /** What the open call with this id of the agent's runs, if it is a command. */
  commandOf(id: string): string | null {
    const question = [...this.open.values()].find(({ call }) => call.id === id)?.call.question;
    return question?.kind === 'command' ? question.subject : null;
  }

  /** The call that the agent asks about: the one with this id, or else the oldest that it could be. */
  actionFor(question: Question, callId: string | undefined): PromptOpened['action'] {
    if (this.open.size === 0) return undefined;
    const released = [...this.open.values()].filter(({ actionId }) => !this.waiting.has(actionId));
    const candidates = released.filter(({ call, wasAsked }) => (callId === undefined ? !wasAsked : call.id === callId));
    const whole = candidates.find(({ call }) => isSameQuestion(question, call.question));
    const found = whole ?? candidates.find(({ call }) => callId !== undefined || couldShow(question, call.question));
    return found && { id: found.actionId, isWhole: found === whole };
  }

  /** What a call would change, unless a dialog about it could as well be about another call on the same file. */
  changesOf(actionId: string | undefined): Question['changes'] {
    const question = actionId === undefined ? undefined : this.open.get(actionId)?.call.question;
    const isAlike = (other: OpenCall) =>
      other.actionId !== actionId && !other.wasAsked && other.call.question.subject === question?.subject;
    return [...this.open.values()].some(isAlike) ? undefined : question?.changes;
  }

  dialogAnswered(actionId: string | undefined): void {
    const open = actionId === undefined ? undefined : this.open.get(actionId);
    if (open && !open.wasAsked) this.keepOpen({ ...open, wasAsked: true });
  }

  /** Call when the process has ended. A call that was still held has not run. */
  end(): void {
    const held = new Set([...this.waiting.values(), ...this.earlier.values()].map(({ action }) => action?.id));
    // The process's exit withdraws their prompts.
    this.waiting.clear();
    this.earlier.clear();
    for (const actionId of this.open.keys()) this.close(actionId, held.has(actionId) ? NOT_RUN : UNKNOWN);
    this.isOver = true;
    this.notRun.clear();
  }

  private factOf({ tool, subagent, hold }: AgentCall, actionId: string, described: ReportedQuestion): CallReported {
    const name = displayLine(this.context.secrets.redactor.redact(tool), TOOL_CHARS);
    return { type: 'CallReported', ...described, actionId, tool: name, subagent, waits: hold !== null };
  }

  private keepOpen(open: OpenCall): void {
    const { call } = open;
    this.open.set(open.actionId, open);
    this.notes.open.set(open.actionId, {
      ...open,
      call: { ...call, question: withoutChanges(call.question), hold: null },
    });
  }

  private hold(prompt: HeldPrompt, tool?: string): void {
    const { id, question, resolvedPaths, action } = prompt;
    const { waiting } = this.notes;
    this.waiting.set(id, prompt);
    if (waiting.areKept)
      waiting.set(id, { id, resolvedPaths, action, tool, digest: digestOf(question) } satisfies NotedHold);
  }

  /** Returns the id under which an earlier runner has reported this, if one has. */
  private holdAgain(held: Held, question: Question, tool?: string): string | undefined {
    const digest = this.earlier.size > 0 && digestOf(question);
    const noted = [...this.earlier.values()].find((each) => each.digest === digest && each.tool === tool);
    if (!noted) return undefined;
    const { id, resolvedPaths, action } = noted;
    this.earlier.delete(id);
    this.waiting.set(id, { id, held, question, resolvedPaths, action });
    return id;
  }

  private endHold(id: string): boolean {
    this.notes.waiting.set(id, undefined);
    return this.waiting.delete(id);
  }

  private withdraw({ id, action }: Pick<HeldPrompt, 'id' | 'action'>): void {
    const { agentId, process } = this.context;
    this.endHold(id);
    this.context.report({ type: 'PromptClosed', agentId, process, promptId: id });
    if (action?.id === id) this.close(id, NOT_RUN);
  }

  /** `willFail` says that the agent is going to report a failure, which is no sign that the call ran. */
  private close(actionId: string | undefined, result: ActionResult, willFail = false): void {
    const open = actionId === undefined ? undefined : this.open.get(actionId);
    if (!open) return;
    this.open.delete(open.actionId);
    this.notes.open.set(open.actionId, undefined);
    // The agent has ended the call without waiting for its hook.
    const held = this.waiting.get(open.actionId);
    if (held) this.withdraw(held);
    if (result.outcome === 'not_run') this.notRun.set(open.call.id, { actionId: open.actionId, willFail });
    const [oldest] = this.notRun.keys();
    if (oldest !== undefined && this.notRun.size > OPEN_MAX) this.notRun.delete(oldest);
    this.reportEnd(open.actionId, result);
  }

  private reportEnd(actionId: string, { outcome, exitCode }: ActionResult): void {
    const { agentId, process } = this.context;
    this.context.report({ type: 'CallEnded', agentId, process, actionId, outcome, exitCode });
  }
}

function isSameQuestion(one: Question, other: Question): boolean {
  const isSameCall = !one.toolCall || !other.toolCall || isDeepStrictEqual(one.toolCall, other.toolCall);
  return sameKind(one, other) && one.subject === other.subject && one.directory === other.directory && isSameCall;
}
