import { isDeepStrictEqual } from 'node:util';
import type { Question } from '#domain/question';
import { holdCall, type ReplyFormat } from '../common/callbacks/hold.js';
import { PERMISSION_REPLY } from '../common/callbacks/permission-request.js';
import type { Callback } from '../common/callbacks/server.js';
import { NOT_RUN } from '../common/calls.js';
import { textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { qwenQuestion, resultOf } from './tools.js';

const GATE_REPLY: ReplyFormat = (decision, reason) => ({ decision, ...(decision === 'deny' && { reason }) });

interface Call {
  readonly id: string;
  readonly tool: string;
  readonly question: Question;
  readonly subagent: boolean;
}

/**
 * Answers the callbacks of Qwen's hooks for one launch. Qwen sends `PreToolUse` only after its dialog, so a call that
 * it asks about is judged at its `PermissionRequest`, and not again.
 */
export class QwenGate {
  /** Calls that were let go to a dialog or past it, and have not begun. */
  private asked: Call[] = [];
  /** The id that each of those had, by the id that Qwen gave it when it began. */
  private readonly begun = new Map<string, string>();
  private count = 0;

  constructor(private readonly context: LaunchContext) {
    // A call cannot begin without its `PreToolUse`, so one that is left when the turn is over was refused.
    const noteRefusals = () => this.asked.splice(0).forEach(({ id }) => context.calls.callEnded(id, NOT_RUN));
    context.onIdle(noteRefusals);
    context.onClose(noteRefusals);
  }

  handle(callback: Callback): void {
    const { payload } = callback;
    const id = textIn(payload.tool_use_id) ?? '';
    switch (payload.hook_event_name) {
      case 'PermissionRequest':
        return this.asks(callback, this.callIn(payload, `asked-${++this.count}`));
      case 'PreToolUse':
        return this.begins(callback, this.callIn(payload, id));
      case 'PostToolUse':
      case 'PostToolUseFailure':
        this.context.calls.callEnded(this.begun.get(id) ?? id, resultOf(payload));
        this.begun.delete(id);
        break;
      case 'SessionStart':
      case 'UserPromptSubmit':
        this.context.calls.gateProved();
    }
    callback.release();
  }

  private asks(callback: Callback, call: Call): void {
    const { question } = call;
    // Such a dialog may need more than an allow or a deny, as when the model asks a question of its own.
    if (question.kind === 'other') return callback.release();
    const format: ReplyFormat = (choice, message) => {
      if (choice === 'allow') this.asked.push(call);
      return PERMISSION_REPLY(choice, message);
    };
    holdCall(callback, this.context, call, format, () => {
      this.asked.push(call);
      if (question.kind === 'command' && question.exact)
        this.context.listener.requested({ question, callId: call.id, release: () => undefined });
      callback.release();
    });
  }

  private begins(callback: Callback, call: Call): void {
    const judged = this.asked.find(
      ({ tool, question }) => tool === call.tool && isDeepStrictEqual(question, call.question),
    );
    if (!judged) return holdCall(callback, this.context, call, GATE_REPLY);
    this.asked = this.asked.filter((other) => other !== judged);
    this.begun.set(call.id, judged.id);
    callback.release();
  }

  /** Qwen's hooks do not mark a sub-agent's calls. */
  private callIn(payload: JsonObject, id: string): Call {
    return {
      id,
      tool: textIn(payload.tool_name) ?? '',
      question: qwenQuestion(payload, this.context),
      subagent: false,
    };
  }
}
