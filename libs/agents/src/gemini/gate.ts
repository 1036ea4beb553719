import type { ActionResult } from '#domain/run/model/action';
import { holdCall, holdRequest, type ReplyFormat } from '../common/callbacks/hold.js';
import type { Callback } from '../common/callbacks/server.js';
import { NOT_RUN } from '../common/calls.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import type { Offer } from './headless-offer.js';
import { OpenCalls, type OpenCall } from './open-calls.js';
import { dialogQuestion, geminiQuestion, resultOf } from './tools.js';
import { StoppedCalls } from './transcript.js';

const UNKNOWN: ActionResult = { outcome: 'unknown', exitCode: null };
const REPLY_DEADLINE_MS = 1000;

/** Answers the callbacks of Gemini's hooks for one launch. */
export class GeminiGate {
  private readonly open: OpenCalls;
  private readonly stopped: StoppedCalls;

  constructor(
    private readonly context: LaunchContext,
    private readonly offer: Offer | undefined,
  ) {
    this.open = new OpenCalls(context);
    this.stopped = new StoppedCalls(context.place);
    context.onIdle(() => this.noteStopped());
    context.onClose(() => this.noteStopped());
  }

  handle(callback: Callback): void {
    const { payload } = callback;
    this.stopped.follow(payload);
    switch (payload.hook_event_name) {
      case 'BeforeTool':
        this.noteStopped();
        return this.hold(callback);
      case 'Notification':
        this.announce(payload);
        break;
      case 'AfterTool':
        this.ran(payload);
        break;
      case 'SessionStart':
        this.context.calls.gateProved();
        this.context.calls.conversing(textIn(payload.session_id));
    }
    callback.release();
  }

  private hold(callback: Callback): void {
    const { context, open, offer } = this;
    const tool = textIn(callback.payload.tool_name) ?? '';
    const input = objectIn(callback.payload.tool_input);
    const question = geminiQuestion(callback.payload, context);
    const reportedAt = Date.parse(textIn(callback.payload.timestamp) ?? '');
    const subagent = open.hadSubagentAt(reportedAt);
    const call = open.add({ tool, question, callback, reportedAt });
    const permitted = offer?.permit(tool, input);
    const format: ReplyFormat = (decision, reason) => {
      if (decision === 'deny') {
        open.remove(call);
        return { decision, reason };
      }
      call.letGoAt = context.clock.now();
      return { decision, ...(permitted && { hookSpecificOutput: { tool_input: permitted } }) };
    };
    callback.onAbandoned(() => open.remove(call));
    holdCall(callback, context, { id: call.id, tool, question, subagent }, format, () => {
      if (permitted) return holdRequest(callback, context, { question, callId: call.id }, format);
      call.letGoAt = context.clock.now();
      callback.release();
    });
  }

  /** The hook cannot answer a dialog, so the answer is typed. */
  private announce(payload: JsonObject): void {
    const shown = dialogQuestion(payload);
    if (shown) this.context.listener.requested({ ...this.open.behind(shown), release: () => undefined });
  }

  private ran(payload: JsonObject): void {
    const printed = textIn(objectIn(payload.tool_response).llmContent)?.replace(/^Output: /m, '');
    const call = this.open.like(payload).find(({ letGoAt }) => letGoAt !== undefined);
    if (call) this.end(call, resultOf(payload), printed);
  }

  private noteStopped(): void {
    for (const { payload, at, wasRefused } of this.stopped.read()) {
      const call = this.open.like(payload).find(({ reportedAt }) => reportedAt <= at);
      if (!call) continue;
      const isHeld = call.letGoAt === undefined;
      this.end(call, isHeld || wasRefused ? NOT_RUN : UNKNOWN);
      // Gemini waits for the hook of a call that was cancelled, and runs no other call until then.
      if (isHeld) void call.callback.answer({ decision: 'deny', reason: 'It was cancelled.' }, REPLY_DEADLINE_MS);
    }
  }

  private end(call: OpenCall, result: ActionResult, printed?: string): void {
    this.open.remove(call);
    this.context.calls.callEnded(call.id, result, printed);
  }
}
