import type { Change, PromptKind, Question } from '#domain/question';
import { replacement, wholeFile, withChanges } from '../common/changes.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { exactQuestion, otherTool, pathFrom, pathsQuestion, unreadableCall } from '../common/questions.js';

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  ['Bash', 'command'],
  ['Monitor', 'command'],
  ['Read', 'read'],
  ['Grep', 'read'],
  ['Glob', 'read'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Write', 'write'],
  ['WebFetch', 'fetch'],
]);

/** These only plan, ask or delegate. What a sub-agent then does is reported call by call. */
const INERT =
  /^(?:Agent|Task(?:Create|Get|List|Update|Output)?|TodoWrite|ToolSearch|AskUserQuestion|(?:Enter|Exit)PlanMode)$/;

/** What a hook's tool call would do. */
export function claudeQuestion(payload: JsonObject, context: LaunchContext): Question {
  const name = textIn(payload.tool_name) ?? '';
  const kind = name.startsWith('mcp__') ? 'mcp' : KINDS.get(name);
  if (!kind) return otherTool(name, INERT.test(name), payload.tool_input);
  return knownQuestion(kind, name, payload, context) ?? unreadableCall(kind, name);
}

function knownQuestion(kind: PromptKind, name: string, payload: JsonObject, context: LaunchContext) {
  const input = objectIn(payload.tool_input);
  const { cwd } = payload;
  if (kind === 'mcp') return exactQuestion(kind, name, { toolCall: { name, arguments: input } });
  if (kind === 'fetch') return exactQuestion(kind, textIn(input.url));
  if (kind === 'command') {
    return exactQuestion(kind, textIn(input.command), {
      risk: input.dangerouslyDisableSandbox ? 'high' : 'unknown',
      // Claude runs `cd` without asking, and its shell stays in that folder for later commands.
      directory: context.ifOtherFolder(cwd),
    });
  }
  if (name !== 'Grep' && name !== 'Glob')
    return withChanges(
      pathsQuestion(kind, [pathFrom(cwd, input.file_path ?? input.notebook_path)]),
      changesOf(name, input),
    );
  const searched = pathFrom(cwd, input.path) ?? textIn(cwd);
  // A search that picks its files by name reads those files.
  const picked = name === 'Grep' && textIn(input.glob) ? [pathFrom(searched, input.glob)] : [];
  return pathsQuestion(kind, [searched, ...picked]);
}

function changesOf(name: string, input: JsonObject): Change[] {
  if (name === 'Write') return wholeFile(input.content);
  if (name === 'NotebookEdit') return input.edit_mode === 'delete' ? [] : replacement('', input.new_source);
  const edits = name === 'MultiEdit' ? listIn(input.edits).map(objectIn) : [input];
  return edits.flatMap((edit) => replacement(edit.old_string, edit.new_string, edit.replace_all));
}
