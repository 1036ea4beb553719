import type { Choice, Question } from '#domain/question';
import { denialNotice } from '#domain/run/deliveries/denial-notice';
import { replyTo } from '../common/callbacks/hold.js';
import type { Callback } from '../common/callbacks/server.js';
import { NOT_RUN } from '../common/calls.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import type { Ruling } from './messages.js';
import { isOpenCode, questionOf, resultOf, toolNameOf } from './read-call.js';

/** How many calls are remembered, so that a late or replayed update is not taken for a new call. */
const KEPT_MAX = 4096;
/** OpenCode's request can come a moment before the update that has the call's arguments. */
const ARGUMENTS_WITHIN_MS = 2000;

interface Call {
  readonly id: string;
  readonly agent: string;
  /** All its updates, merged. Emptied at its end. */
  fields: JsonObject;
  state: 'announced' | 'reported' | 'ended';
  wasAsked: boolean;
  /** It was denied or cancelled while it waited, which agents report as a failure. */
  wasRefused: boolean;
  /** It failed before any request about it came. */
  wasDropped: boolean;
  readonly onStart: (() => void)[];
  readonly onEnd: (() => void)[];
}

const isOver = ({ status }: JsonObject) => status === 'completed' || status === 'failed';
const hasStarted = (fields: JsonObject) => fields.status === 'in_progress' || isOver(fields);

/** Merges the updates and requests about each tool call, and reports the call once, as soon as it is known. */
export class ToolCalls {
  private readonly calls = new Map<string, Call>();

  constructor(
    private readonly cwd: string,
    private readonly context: LaunchContext,
  ) {}

  updated(report: JsonObject): void {
    const update = objectIn(report.call);
    const known = this.calls.get(textIn(update.toolCallId) ?? '');
    // Some models use an id again. A replayed call is already over when it is announced.
    if (known?.state === 'ended' && (report.isNew !== true || isOver(update))) return;
    const call = this.open(report);
    call.fields = merged(call.fields, update);
    if (hasStarted(call.fields) || this.isDescribed(call)) this.report(call);
    if (isOver(call.fields)) this.end(call);
    if (hasStarted(update)) for (const action of call.onStart.splice(0)) action();
  }

  requested(callback: Callback): void {
    const request = objectIn(callback.payload.call);
    if (this.calls.get(textIn(request.toolCallId) ?? '')?.wasDropped) return callback.release();
    const call = this.open(callback.payload);
    if (!isOpenCode(call.agent) || call.fields.status !== 'pending') return this.ask(call, callback);
    const ask = () => {
      cancel();
      this.ask(call, callback);
    };
    const cancel = this.context.clock.after(ARGUMENTS_WITHIN_MS, () => call.onStart.splice(0).forEach((go) => go()));
    call.onStart.push(ask);
  }

  /** Reports the calls that the agent announced and never described. */
  reportAll(): void {
    for (const call of this.calls.values()) this.report(call);
  }

  private ask(call: Call, callback: Callback): void {
    if (call.state === 'ended') return callback.release();
    const { calls } = this.context;
    const request = objectIn(callback.payload.call);
    // OpenCode asks about a folder outside the project as if that were a tool, and the call says what is done there.
    if (!isOpenCode(call.agent) || request.kind !== 'other' || !hasStarted(call.fields)) {
      const rawInput = request.rawInput ? { ...objectIn(call.fields.rawInput), ...objectIn(request.rawInput) } : null;
      call.fields = merged(call.fields, { ...request, rawInput, status: null });
    }
    this.report(call);
    call.wasAsked = true;
    const choices: Choice[] = callback.payload.mayAllow === true ? ['allow', 'deny'] : ['deny'];
    const question = { ...this.questionOf(call), choices };
    let isOpen = true;
    const close = (isRefused: boolean) => {
      isOpen = false;
      if (!isRefused || call.state === 'ended') return;
      call.wasRefused = true;
      calls.callEnded(call.id, NOT_RUN);
    };
    const reply = replyTo(callback, (choice, message) => {
      close(choice === 'deny');
      return { choice, ...(choice === 'deny' && { notice: denialNotice(question, message) }) } satisfies Ruling;
    });
    const held = { question, callId: call.id, reply };
    const withdraw = () => {
      if (!isOpen) return;
      calls.abandoned(held);
      close(true);
      callback.release();
    };
    calls.asked(held);
    callback.onAbandoned(withdraw);
    call.onEnd.push(withdraw);
  }

  private open(report: JsonObject): Call {
    const id = textIn(objectIn(report.call).toolCallId) ?? '';
    const known = this.calls.get(id);
    // An agent that reports no end for a refused call may also use its id again.
    const isReused = known?.wasRefused && (report.type === 'request' || report.isNew === true);
    if (known && known.state !== 'ended' && !isReused) return known;
    const flags = { wasAsked: false, wasRefused: false, wasDropped: false };
    const agent = textIn(report.agent) ?? '';
    const call: Call = { id, agent, fields: {}, state: 'announced', ...flags, onStart: [], onEnd: [] };
    this.calls.delete(id);
    const [oldest] = this.calls.set(id, call).keys();
    if (oldest !== undefined && this.calls.size > KEPT_MAX) this.calls.delete(oldest);
    return call;
  }

  /** A call is often announced while the model is still writing its arguments. */
  private isDescribed(call: Call): boolean {
    const { exact, toolCall } = this.questionOf(call);
    return exact && (toolCall === null || Object.keys(toolCall.arguments).length > 0);
  }

  private questionOf({ fields, agent }: Call): Question {
    return questionOf(fields, { agent, cwd: this.cwd, ifOtherFolder: this.context.ifOtherFolder });
  }

  private report(call: Call): void {
    if (call.state !== 'announced') return;
    call.state = 'reported';
    const subagent = Boolean(objectIn(objectIn(call.fields._meta).claudeCode).parentToolUseId);
    const tool = toolNameOf(call.fields);
    this.context.calls.called({ id: call.id, tool, question: this.questionOf(call), subagent, hold: null });
  }

  private end(call: Call): void {
    const { fields } = call;
    const hasFailed = fields.status === 'failed';
    // A call that completes has run, even if it was refused or is still asked about.
    if (!hasFailed) call.state = 'ended';
    for (const action of call.onEnd.splice(0)) action();
    this.context.calls.callEnded(call.id, hasFailed && call.wasRefused ? NOT_RUN : resultOf(fields));
    Object.assign(call, { state: 'ended', fields: {}, wasDropped: hasFailed && !call.wasAsked });
  }
}

/** An update leaves out, or sets to null, the fields that have not changed. */
function merged(fields: JsonObject, update: JsonObject): JsonObject {
  const changed = Object.entries(update).filter(([, value]) => value !== null);
  return { ...fields, ...Object.fromEntries(changed), _meta: { ...objectIn(fields._meta), ...objectIn(update._meta) } };
}
