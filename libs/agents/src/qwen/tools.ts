import { resolve } from 'node:path';
import type { PromptKind, Question } from '#domain/question';
import type { ActionResult } from '#domain/run/model/action';
import { exitedWith } from '../common/calls.js';
import { replacement, wholeFile, withChanges } from '../common/changes.js';
import { objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { exactQuestion, otherTool, pathFrom, pathsQuestion, unreadableCall } from '../common/questions.js';

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  ['run_shell_command', 'command'],
  ['monitor', 'command'],
  ['read_file', 'read'],
  ['grep_search', 'read'],
  ['glob', 'read'],
  ['list_directory', 'read'],
  ['edit', 'edit'],
  ['write_file', 'write'],
  ['web_fetch', 'fetch'],
]);

/** These only plan, ask or delegate. What a sub-agent then does is reported call by call. */
const INERT = /^(?:agent|todo_write|tool_search|ask_user_question|exit_plan_mode|structured_output)$/;

/** What follows a command's output. */
const TRAILER = /\nExit Code: (\d{1,3})\nSignal: (?:\(none\)|0)\nProcess Group PGID: \S+$/;

/** What a hook's tool call would do. */
export function qwenQuestion(payload: JsonObject, context: LaunchContext): Question {
  const name = textIn(payload.tool_name) ?? '';
  const kind = name.startsWith('mcp__') ? 'mcp' : KINDS.get(name);
  if (!kind) return otherTool(name, INERT.test(name), payload.tool_input);
  return knownQuestion(kind, name, payload, context) ?? unreadableCall(kind, name);
}

function knownQuestion(kind: PromptKind, name: string, payload: JsonObject, context: LaunchContext) {
  const input = objectIn(payload.tool_input);
  const cwd = textIn(payload.cwd);
  // Qwen cuts the middle out of a long name, and a rule for the whole name would then miss it.
  if (kind === 'mcp')
    return exactQuestion(kind, name, { toolCall: { name, arguments: input }, exact: !/^.{28}___.{32}$/.test(name) });
  if (kind === 'fetch') return exactQuestion(kind, textIn(input.url));
  if (kind === 'command')
    return exactQuestion(kind, textIn(input.command), { directory: context.ifOtherFolder(input.directory) });
  const isSearch = kind === 'read' && name !== 'read_file';
  const path = pathFrom(cwd, textIn(isSearch ? input.path : input.file_path)?.trim()) ?? (isSearch ? cwd : undefined);
  if (path === undefined) return undefined;
  // A search that picks its files by name reads those files.
  const picked = name === 'grep_search' ? (pathFrom(path, input.glob) ?? []) : [];
  // Qwen takes a shell's backslashes out of a path, and some of its tools take `..` before they follow any link.
  const plain = path.replace(/\\(\W)/g, '$1');
  const paths = [...new Set([path, plain, plain.startsWith('/') ? resolve(plain) : [], picked].flat())];
  const changes =
    kind === 'edit' ? replacement(input.old_string, input.new_string, input.replace_all) : wholeFile(input.content);
  return withChanges(pathsQuestion(kind, paths), changes);
}

/** A command that fails is no error to Qwen, and its code is only in the text. */
export function resultOf({
  hook_event_name: event,
  tool_name: tool,
  tool_response: response,
}: JsonObject): ActionResult {
  if (event === 'PostToolUseFailure') return { outcome: 'failed', exitCode: null };
  if (KINDS.get(textIn(tool) ?? '') !== 'command') return { outcome: 'succeeded', exitCode: null };
  const code = TRAILER.exec(textIn(objectIn(response).llmContent) ?? '')?.[1];
  return code === undefined ? { outcome: 'finished', exitCode: null } : exitedWith(Number(code));
}
