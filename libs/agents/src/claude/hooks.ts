import type { ActionResult } from '#domain/run/model/action';
import { holdCall, holdRequest, type ReplyFormat } from '../common/callbacks/hold.js';
import { PERMISSION_REPLY, permissionRequest } from '../common/callbacks/permission-request.js';
import { HOLDING_HOOK_TIMEOUT_S, relayTo, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import type { TurnReport } from '../common/callbacks/turns.js';
import { exitedWith, NOT_RUN } from '../common/calls.js';
import { appendToLists, listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { Transcripts } from '../common/transcript.js';
import type { UsageFiles } from '../common/usage/usage-files.js';
import { claudeQuestion } from './tools.js';
import { errorIn } from './usage.js';

const LATER_CALL_EVENTS = ['PermissionRequest', 'PostToolUse', 'PostToolUseFailure'];
const TURN_EVENTS = ['UserPromptSubmit', 'Stop', 'StopFailure'];

const GATE_REPLY: ReplyFormat = (choice, message) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: choice,
    ...(choice === 'deny' && { permissionDecisionReason: message }),
  },
});

interface HookOptions {
  readonly reportsTurns: boolean;
  readonly canBlockOnFailure: boolean;
  /** The hooks of each call are `http` ones. Claude runs the call when one fails, unless it can block on failure. */
  readonly posts: boolean;
  readonly files: UsageFiles;
}

/** Adds Belay's hooks to the user's. */
export async function withBelaysHooks(
  hooks: unknown,
  context: LaunchContext,
  { reportsTurns, canBlockOnFailure, posts, files }: HookOptions,
): Promise<JsonObject> {
  const transcripts = new Transcripts(context.place);
  const noteRefusals = () =>
    transcripts
      .newRecords()
      .flatMap(refusedIn)
      .forEach((id) => context.calls.callEnded(id, NOT_RUN));
  context.onIdle(noteRefusals);
  context.onClose(noteRefusals);
  const url = await serveCallbacks(context, (callback) => {
    transcripts.follow(callback.payload.transcript_path);
    files.follow(callback.payload);
    handle(callback, context);
  });
  const { blocking, reporting } = await relayTo(context, url);
  const hook = (handler: JsonObject) => ({ hooks: [{ ...handler, timeout: HOLDING_HOOK_TIMEOUT_S }] });
  const running = (command: string) => ({ type: 'command', command });
  const post = posts && canBlockOnFailure ? { type: 'http', url } : undefined;
  // The command blocks the call on any failure but one: being killed outright.
  const gate = { ...(post ?? running(blocking)), ...(canBlockOnFailure && { onFailure: 'block' }) };
  let all = appendToLists(hooks, ['PreToolUse'], hook(gate));
  all = appendToLists(all, LATER_CALL_EVENTS, hook(post ?? running(reporting)));
  all = appendToLists(all, ['SessionStart', 'StopFailure'], hook(running(reporting)));
  if (!reportsTurns) return all;
  return appendToLists(all, TURN_EVENTS, hook(running(await turnCallbackCommand(context, claudeTurn))));
}

function handle(callback: Callback, context: LaunchContext): void {
  const { payload } = callback;
  const id = textIn(payload.tool_use_id) ?? '';
  switch (payload.hook_event_name) {
    case 'PreToolUse': {
      const call = { id, tool: textIn(payload.tool_name) ?? '', subagent: Boolean(payload.agent_id) };
      return holdCall(callback, context, { ...call, question: claudeQuestion(payload, context) }, GATE_REPLY);
    }
    case 'PermissionRequest':
      return asked(callback, context);
    case 'SessionStart':
      context.calls.gateProved();
      context.calls.conversing(textIn(payload.session_id));
      break;
    case 'StopFailure':
      if (!payload.agent_id) context.usage.turnFailed(errorIn(payload));
      break;
    case 'PostToolUse':
    case 'PostToolUseFailure':
      context.calls.callEnded(id, resultOf(payload), printedBy(payload));
  }
  callback.release();
}

function asked(callback: Callback, context: LaunchContext): void {
  const question = claudeQuestion(callback.payload, context);
  // Such a dialog may need more than an allow or a deny, as when the model asks a question of its own.
  const isOpenEnded = question.kind === 'other' && (!context.headless || question.risk === 'low');
  if (isOpenEnded || question.subject === null) return callback.release();
  if (context.headless) return holdRequest(callback, context, { question }, PERMISSION_REPLY);
  const request = permissionRequest(callback, question);
  context.listener.requested(request);
  callback.onAbandoned(() => context.listener.withdrawn(request));
}

function resultOf({
  hook_event_name: event,
  tool_name: tool,
  tool_response: response,
  error,
}: JsonObject): ActionResult {
  if (event === 'PostToolUseFailure') {
    const code = tool === 'Bash' ? /^Exit code (\d{1,3})\b/.exec(textIn(error) ?? '')?.[1] : undefined;
    return code === undefined ? { outcome: 'failed', exitCode: null } : exitedWith(Number(code));
  }
  if (tool !== 'Bash') return { outcome: 'succeeded', exitCode: null };
  // Claude also counts as a success a command that it left running, and a code that it excuses, such as grep's 1.
  const { backgroundTaskId, returnCodeInterpretation, interrupted } = objectIn(response);
  const isUnknown = [backgroundTaskId, returnCodeInterpretation, interrupted].some(Boolean);
  return isUnknown ? { outcome: 'finished', exitCode: null } : exitedWith(0);
}

function printedBy({ tool_response: response, error }: JsonObject): string | undefined {
  const { stdout, stderr } = objectIn(response);
  return textIn([stdout, stderr, error].flatMap((text) => textIn(text) ?? []).join('\n'));
}

/** Claude has no hook for a call that it refuses or that a person refuses in its dialog, but its transcript says so. */
function refusedIn({ message }: JsonObject): string[] {
  return listIn(objectIn(message).content)
    .map(objectIn)
    .flatMap(({ type, is_error: isError, tool_use_id: id }) =>
      type === 'tool_result' && isError ? (textIn(id) ?? []) : [],
    );
}

/** Claude also sends `Stop` when it pauses for background agents, and that does not end its turn. */
function claudeTurn(payload: JsonObject): TurnReport {
  const waits = listIn(payload.background_tasks)
    .map(objectIn)
    .some(({ type }) => type === 'subagent' || type === 'workflow' || type === 'teammate');
  return payload.hook_event_name === 'Stop' && !waits
    ? { message: textIn(payload.last_assistant_message) }
    : 'unfinished';
}
