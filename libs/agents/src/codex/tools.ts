import type { PromptKind, Question } from '#domain/question';
import { patching, withChanges } from '../common/changes.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { patchedPaths } from '../common/patch.js';
import { exactQuestion, otherTool, pathFrom, pathsQuestion, unreadableCall } from '../common/questions.js';

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  ['Bash', 'command'],
  ['apply_patch', 'edit'],
  ['view_image', 'read'],
]);

/** These only plan, ask, wait or delegate. What a sub-agent then does is reported call by call. */
const INERT =
  /^(?:collaboration|clock)?(?:(?:spawn|wait|interrupt|resume|close)_agent|list_agent(?:s|_models)|send_(?:input|message)|followup_task|update_plan|request_user_input(?:_async)?|tool_search|curr_time|sleep)$/;

/** What a hook's tool call would do. */
export function codexQuestion(payload: JsonObject, context: LaunchContext): Question {
  const name = textIn(payload.tool_name) ?? '';
  const kind = name.startsWith('mcp__') ? 'mcp' : KINDS.get(name);
  if (!kind) return otherTool(name, INERT.test(name), payload.tool_input);
  return knownQuestion(kind, name, payload, context) ?? unreadableCall(kind, name);
}

/** What a `PermissionRequest` asks, which may be more than to run its call. */
export function requestQuestion(payload: JsonObject, context: LaunchContext): Question {
  const input = objectIn(payload.tool_input);
  // A request for network access comes as the command that made it, and a rule for the command must not allow the host.
  const isForNetwork = payload.tool_name === 'Bash' && textIn(input.description)?.startsWith('network-access ');
  const question = isForNetwork ? otherTool('network-access', false) : codexQuestion(payload, context);
  if (question.kind !== 'other') return question;
  return { ...question, risk: 'unknown', toolCall: { name: question.subject ?? '', arguments: input } };
}

function knownQuestion(kind: PromptKind, name: string, payload: JsonObject, context: LaunchContext) {
  const input = objectIn(payload.tool_input);
  if (kind === 'mcp') return exactQuestion(kind, name, { toolCall: { name, arguments: input } });
  // For a command, `cwd` is its `workdir`.
  if (kind === 'command')
    return exactQuestion(kind, textIn(input.command), { directory: context.ifOtherFolder(payload.cwd) });
  const paths = kind === 'read' ? [textIn(input.path)] : patchedPaths(textIn(input.command) ?? '');
  const located = paths.map((path) => pathFrom(payload.cwd, path));
  return withChanges(pathsQuestion(kind, located), patching(input.command));
}
