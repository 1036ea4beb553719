import type { Change, PromptKind, Question } from '#domain/question';
import { mcpName } from '#terminal';
import { patching, replacement, wholeFile, withChanges } from '../common/changes.js';
import { objectIn, parseObject, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { patchedPaths } from '../common/patch.js';
import { exactQuestion, otherTool, pathFrom, pathsQuestion, unreadableCall } from '../common/questions.js';

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  ['bash', 'command'],
  ['view', 'read'],
  ['grep', 'read'],
  ['rg', 'read'],
  ['glob', 'read'],
  ['create', 'write'],
  ['edit', 'edit'],
  ['apply_patch', 'edit'],
  ['str_replace_editor', 'edit'],
  ['web_fetch', 'fetch'],
]);

/** These only plan, ask, wait or delegate. What a sub-agent then does is reported call by call. */
const INERT = /^(?:task|ask_user|report_intent|(?:read|list)_bash|(?:read|write)_agent|list_agents)$/;
/** An MCP tool is named SERVER-TOOL, and no built-in tool has a hyphen. */
const MCP_TOOL = /^(github-mcp-server|.+)-(.+)$/s;

/** What a hook's tool call would do. */
export function copilotQuestion({ toolName, toolArgs, cwd }: JsonObject, context: LaunchContext): Question {
  const tool = textIn(toolName) ?? '';
  const args = objectIn(typeof toolArgs === 'string' ? parseObject(toolArgs) : toolArgs);
  const [, server, serversTool] = MCP_TOOL.exec(tool) ?? [];
  if (server && serversTool) {
    const name = mcpName(server, serversTool);
    // With a further hyphen, it is unknown where the server's name ends.
    const exact = server === 'github-mcp-server' || !server.includes('-');
    return exactQuestion('mcp', name, { exact, toolCall: { name, arguments: args } }) ?? unreadableCall('mcp', tool);
  }
  // This one tool reads, creates and edits.
  const kind = KINDS.get(
    tool === 'str_replace_editor' && /^(?:view|create)$/.test(String(args.command)) ? String(args.command) : tool,
  );
  if (!kind) return otherTool(tool, INERT.test(tool), args);
  const question =
    kind === 'command'
      ? exactQuestion(kind, textIn(args.command), { directory: context.ifOtherFolder(cwd) })
      : kind === 'fetch'
        ? exactQuestion(kind, textIn(args.url))
        : pathsQuestion(kind, tool === 'apply_patch' ? pathsInPatch(toolArgs, args, cwd) : pathsOf(tool, args, cwd));
  return withChanges(question, changesOf(tool, kind, toolArgs, args)) ?? unreadableCall(kind, tool);
}

function changesOf(tool: string, kind: PromptKind, input: unknown, args: JsonObject): Change[] {
  if (tool === 'apply_patch') return (Object.keys(args).length > 0 ? Object.values(args) : [input]).flatMap(patching);
  return kind === 'write' ? wholeFile(args.file_text) : replacement(args.old_str ?? '', args.new_str ?? '');
}

/** The patch is the whole input, or an argument for a model that can send only JSON. */
function pathsInPatch(input: unknown, args: JsonObject, cwd: unknown): (string | undefined)[] {
  const texts = [input, ...Object.values(args)].flatMap((each) => textIn(each) ?? []);
  return texts.flatMap(patchedPaths).map((path) => pathFrom(cwd, path));
}

function pathsOf(tool: string, args: JsonObject, cwd: unknown): (string | undefined)[] {
  if (!['grep', 'rg', 'glob'].includes(tool)) return [pathFrom(cwd, args.path)];
  const searched = [args.paths ?? args.path ?? cwd].flat().map((path) => pathFrom(cwd, path));
  // A search that picks its files by name reads those files.
  return textIn(args.glob) ? [...searched, ...searched.map((folder) => pathFrom(folder, args.glob))] : searched;
}
