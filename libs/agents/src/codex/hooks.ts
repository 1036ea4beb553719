import type { Question } from '#domain/question';
import type { AgentRequest } from '#terminal';
import { holdCall, holdRequest, type ReplyFormat } from '../common/callbacks/hold.js';
import { PERMISSION_REPLY, permissionRequest } from '../common/callbacks/permission-request.js';
import { relayTo, turnCallbackCommand, veto } from '../common/callbacks/relay-command.js';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import type { TurnReport } from '../common/callbacks/turns.js';
import { textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { CallEnds } from './call-ends.js';
import { codexQuestion, requestQuestion } from './tools.js';
import { meterCodex } from './usage.js';

/** How long the policy has to answer. Codex draws no dialog while a callback is open, so a person would see nothing. */
const HOLD_MS = 2_000;
const TURN_EVENTS = ['UserPromptSubmit', 'PreModelRequest', 'Stop'];
/** These prove the gate early, name the rollout files, and end calls. A review has no `SessionStart`. */
const HELPFUL_EVENTS = ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PostToolUse'];

export function neededEvents(reportsTurns: boolean): string[] {
  return ['PreToolUse', 'PermissionRequest', ...(reportsTurns ? TURN_EVENTS : [])];
}

/** Opens the channel, and returns the command of Belay's hook for each event. */
export async function serveHooks(context: LaunchContext, reportsTurns: boolean): Promise<Map<string, string>> {
  const ends = new CallEnds(context);
  const meter = meterCodex(context);
  const url = await serveCallbacks(context, (callback) => {
    meter(callback.payload);
    handle(callback, context, ends);
  });
  const { blocking, reporting } = await relayTo(context, url);
  const hooks = new Map([['PreToolUse', blocking]]);
  for (const event of ['PermissionRequest', ...HELPFUL_EVENTS]) hooks.set(event, reporting);
  if (!reportsTurns) return hooks;
  const turns = await turnCallbackCommand(context, codexTurn);
  for (const event of TURN_EVENTS) hooks.set(event, turns);
  return hooks;
}

function handle(callback: Callback, context: LaunchContext, ends: CallEnds): void {
  const { payload } = callback;
  const id = textIn(payload.tool_use_id) ?? '';
  ends.follow(payload);
  switch (payload.hook_event_name) {
    case 'PreToolUse':
      return gate(id, callback, context, ends);
    case 'PermissionRequest':
      return asked(callback, context, ends);
    case 'PostToolUse':
      ends.finished(id, payload);
      break;
    default:
      context.calls.gateProved();
      if (!payload.agent_id) context.calls.conversing(textIn(payload.session_id));
  }
  callback.release();
}

function gate(id: string, callback: Callback, context: LaunchContext, ends: CallEnds): void {
  const { payload } = callback;
  const format: ReplyFormat = (choice, message) => {
    // Codex shows an `allow` as a failure of the hook, and asks all the same.
    if (choice === 'allow') return {};
    ends.forget(id);
    return veto(message);
  };
  const call = { id, tool: textIn(payload.tool_name) ?? '', subagent: Boolean(payload.agent_id) };
  ends.begun(id, payload);
  holdCall(callback, context, { ...call, question: codexQuestion(payload, context) }, format);
}

function asked(callback: Callback, context: LaunchContext, ends: CallEnds): void {
  const question = requestQuestion(callback.payload, context);
  if (context.headless) return holdRequest(callback, context, { question }, PERMISSION_REPLY);
  if (question.kind === 'other' || question.subject === null) return callback.release();
  holdForPolicy(callback, context, question, () => ends.inDialog(callback.payload));
}

/** After `HOLD_MS` the callback is released, and its question reported again to give the dialog its whole subject. */
function holdForPolicy(
  callback: Callback,
  { clock, listener }: LaunchContext,
  question: Question,
  onLeftToDialog: () => void,
): void {
  const { reply } = permissionRequest(callback, question);
  const held: AgentRequest = {
    question,
    beforeDialog: true,
    reply(...answer) {
      cancel();
      return reply(...answer);
    },
    release() {
      cancel();
      onLeftToDialog();
      callback.release();
      listener.withdrawn(held);
      listener.requested({ question, release: () => undefined });
    },
  };
  const cancel = clock.after(HOLD_MS, () => held.release());
  callback.onAbandoned(() => {
    cancel();
    listener.withdrawn(held);
  });
  listener.requested(held);
}

/** Codex has no hook for errors, so a turn counts as unfinished from each request to the model until a `Stop`. */
function codexTurn(payload: JsonObject): TurnReport | undefined {
  const { hook_event_name: event, kind, last_assistant_message: message } = payload;
  if (event === 'Stop') return { message: textIn(message) };
  return event === 'UserPromptSubmit' || kind === 'sampling' ? 'unfinished' : undefined;
}
