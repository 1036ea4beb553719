import { isAbsolute, join, resolve } from 'node:path';
import type { Change, PromptKind, Question } from '#domain/question';
import { mcpName } from '#terminal';
import { patching, replacement, wholeFile, withChanges } from '../common/changes.js';
import { textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { exactQuestion, otherTool, pathsQuestion, unreadableCall } from '../common/questions.js';

/** A tool call, with what OpenCode resolves its arguments against. */
export interface ToolUse {
  readonly tool: string;
  readonly args: JsonObject;
  readonly directory: string;
  readonly worktree: string;
  readonly mcpServers: readonly string[];
}

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  ['bash', 'command'],
  ['read', 'read'],
  ['grep', 'read'],
  ['glob', 'read'],
  ['list', 'read'],
  ['lsp', 'read'],
  ['edit', 'edit'],
  // OpenCode has one permission for editing and writing.
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['webfetch', 'fetch'],
]);

/** These only plan, ask or delegate. What a sub-agent then does is reported call by call. */
const INERT = /^(?:task|todo(?:read|write)|question|invalid|plan_(?:enter|exit))$/;
const MCP_RESOURCES = /^(?:read_mcp_resource|list_mcp_resources|list_mcp_resource_templates)$/;
/** OpenCode's own pattern for a file that a prompt attaches. */
const MENTION = /(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/s;

/** What a tool call would do. */
export function openCodeQuestion(use: ToolUse, context: Pick<LaunchContext, 'ifOtherFolder'>): Question {
  const { tool, args } = use;
  const kind = KINDS.get(tool);
  if (kind === 'command') {
    const directory = context.ifOtherFolder(resolve(use.directory, textIn(args.workdir) ?? ''));
    return exactQuestion(kind, textIn(args.command), { directory }) ?? unreadableCall(kind, tool);
  }
  if (kind === 'fetch') return exactQuestion(kind, textIn(args.url)) ?? unreadableCall(kind, tool);
  if (kind) return withChanges(pathsQuestion(kind, pathsOf(use)), changesOf(use)) ?? unreadableCall(kind, tool);
  // The releases that have this tool run the calls in it without their hooks.
  if (tool === 'batch') return unreadableCall('other', tool);
  if (tool === 'task') return pathsQuestion('read', attachedFiles(use)) ?? otherTool(tool, true);
  const server = MCP_RESOURCES.test(tool) ? textIn(args.server) : undefined;
  if (server !== undefined) return mcpCall(mcpName(inToolName(server), tool), args);
  return mcpQuestion(tool, use.mcpServers, args) ?? otherTool(tool, INERT.test(tool), args);
}

/** An MCP tool is named SERVER_TOOL. If two servers' names fit, it is unknown which is called. */
export function mcpQuestion(tool: string, servers: readonly string[], args?: JsonObject): Question | undefined {
  const [server, other] = new Set(servers.filter((name) => tool.startsWith(`${name}_`)));
  if (server === undefined) return undefined;
  return other === undefined
    ? mcpCall(mcpName(server, tool.slice(server.length + 1)), args)
    : unreadableCall('mcp', tool);
}

/** A server's name, as it stands in the names of its tools. */
export const inToolName = (server: string): string => server.replace(/[^\w-]/g, '_');

function mcpCall(name: string, args: JsonObject | undefined): Question {
  const toolCall = args ? { name, arguments: args } : null;
  return exactQuestion('mcp', name, { toolCall }) ?? unreadableCall('mcp', name);
}

function changesOf({ tool, args }: ToolUse): Change[] {
  if (tool === 'apply_patch') return patching(args.patchText);
  return tool === 'write' ? wholeFile(args.content) : replacement(args.oldString, args.newString, args.replaceAll);
}

function pathsOf({ tool, args, directory }: ToolUse): (string | undefined)[] {
  // Like OpenCode, this leaves `..` in an absolute path, and gives `~` no meaning.
  const from = (folder: string, path: string) => (isAbsolute(path) ? path : join(folder, path));
  if (tool === 'apply_patch') {
    const named = (textIn(args.patchText) ?? '').split('\n').flatMap((line) => PATCHED_FILE.exec(line)?.[1] ?? []);
    return named.map((path) => resolve(directory, path.trim()));
  }
  if (tool !== 'grep' && tool !== 'glob' && tool !== 'list') {
    const path = textIn(args.filePath);
    return [path && from(directory, path)];
  }
  const searched = from(directory, textIn(args.path) ?? '.');
  // A search that picks its files by name reads those files.
  const picked = tool === 'grep' ? textIn(args.include) : undefined;
  return picked ? [searched, `${searched}/${picked}`] : [searched];
}

/** OpenCode reads these into a sub-agent's first message, with no tool call. */
function attachedFiles({ args, worktree }: ToolUse): string[] {
  const names = [...(textIn(args.prompt) ?? '').matchAll(MENTION)].flatMap(([, name]) => textIn(name) ?? []);
  return [...new Set(names)].map((name) => (name.startsWith('~/') ? name : resolve(worktree, name)));
}
