import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { PromptKind, Question } from '#domain/question';
import type { ActionResult } from '#domain/run/model/action';
import { ignoringErrors } from '#platform/errors';
import { mcpName } from '#terminal';
import { exitedWith } from '../common/calls.js';
import { replacement, wholeFile, withChanges } from '../common/changes.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { exactQuestion, otherTool, pathsQuestion, unreadableCall } from '../common/questions.js';

export const SHELL_TOOL = 'run_shell_command';
export const AGENT_TOOL = 'invoke_agent';

const KINDS: ReadonlyMap<string, PromptKind> = new Map([
  [SHELL_TOOL, 'command'],
  ['read_file', 'read'],
  ['read_many_files', 'read'],
  ['grep_search', 'read'],
  ['glob', 'read'],
  ['list_directory', 'read'],
  ['replace', 'edit'],
  ['write_file', 'write'],
  ['web_fetch', 'fetch'],
]);

/** These only plan, ask or delegate. What a sub-agent then does is reported call by call. */
const INERT =
  /^(?:invoke_agent|complete_task|write_todos|update_topic|ask_user|get_internal_docs|(?:enter|exit)_plan_mode|tracker_\w+)$/;

/** What follows a command's output. */
const TRAILER =
  /(?:\nExit Code: (\d{1,3}))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?\nProcess Group PGID: \d+(?:\n<\/untrusted_context>)?$/;

/** What a hook's tool call would do. */
export function geminiQuestion(given: JsonObject, context: LaunchContext): Question {
  // Gemini still runs its search under an older name, and reports the name that the model used.
  const payload = given.tool_name === 'search_file_content' ? { ...given, tool_name: 'grep_search' } : given;
  const name = textIn(payload.tool_name) ?? '';
  const kind = payload.mcp_context || name.startsWith('mcp_') ? 'mcp' : KINDS.get(name);
  if (!kind) return otherTool(name, INERT.test(name), payload.tool_input);
  return knownQuestion(kind, payload, context) ?? unreadableCall(kind, name);
}

function knownQuestion(kind: PromptKind, payload: JsonObject, context: LaunchContext): Question | undefined {
  const input = objectIn(payload.tool_input);
  const cwd = textIn(payload.cwd);
  if (kind === 'mcp') {
    const { server_name: server, tool_name: tool } = objectIn(payload.mcp_context);
    const name = mcpToolName(server, tool);
    return name === undefined ? undefined : exactQuestion(kind, name, { toolCall: { name, arguments: input } });
  }
  if (kind === 'fetch') return pathsQuestion(kind, urlsIn(input));
  if (cwd === undefined) return undefined;
  if (kind !== 'command') return fileQuestion(kind, payload.tool_name, input, cwd);
  return exactQuestion(kind, textIn(input.command), {
    risk: input.additional_permissions ? 'high' : 'unknown',
    directory: context.ifOtherFolder(resolve(cwd, textIn(input.dir_path) ?? '')),
  });
}

function fileQuestion(kind: PromptKind, tool: unknown, input: JsonObject, cwd: string): Question | undefined {
  const about = (paths: readonly (string | undefined)[], isExact = true) => {
    const question = pathsQuestion(kind, [...new Set(paths.flatMap((path) => path && meaningsOf(path, cwd)))]);
    return question && { ...question, exact: question.exact && isExact };
  };
  if (tool === 'read_many_files') {
    const patterns = listIn(input.include).map(textIn);
    return about(patterns, !/[*?[{(\\]/.test(patterns.join('')));
  }
  if (tool === 'grep_search' || tool === 'glob' || tool === 'list_directory') {
    const folder = textIn(input.dir_path) ?? cwd;
    // A search that picks its files by name reads those files.
    const picked = tool === 'grep_search' ? textIn(input.include_pattern) : undefined;
    return about(picked ? [folder, `${folder}/${picked}`] : [folder]);
  }
  const path = textIn(input.file_path);
  // When a relative path leads nowhere, Gemini edits any file in the project whose path ends with it.
  const isSearchedFor =
    tool === 'replace' && path && input.old_string !== '' && !isAbsolute(path) && !existsSync(resolve(cwd, path));
  const everywhere = Boolean(input.allow_multiple) || Number(input.expected_replacements) > 1;
  const changes =
    tool === 'replace' ? replacement(input.old_string, input.new_string, everywhere) : wholeFile(input.content);
  return withChanges(about([path], !isSearchedFor), changes);
}

/** Gemini drops NULs, may drop a leading `@`, decodes `%2e` and its like, and takes `..` before it follows any link. */
function meaningsOf(path: string, cwd: string): string[] {
  const clean = path.replaceAll('\0', '');
  return [clean, clean.replace(/^@[\\/]*/, '')]
    .map((each) => resolve(cwd, each))
    .flatMap((each) => [each, resolve(ignoringErrors(() => decodeURIComponent(each)) ?? each)]);
}

/** Gemini fetches every word of the prompt that is a URL, and takes a file on GitHub from its raw host. */
function urlsIn({ url, prompt }: JsonObject): (string | undefined)[] {
  const words = (textIn(prompt) ?? '').split(/\s+/).filter((word) => word.includes('://'));
  const urls = [textIn(url) ?? [], words].flat().map((word) => ignoringErrors(() => new URL(word).href));
  const raw = (href: string | undefined) =>
    href?.replace(/^(https?):\/\/github\.com\/([^/]+\/[^/]+)\/blob\//, '$1://raw.githubusercontent.com/$2/');
  return [...new Set(urls.flatMap((href) => [href, raw(href)]))];
}

/** What a `Notification` says of the dialog that Gemini is about to draw. */
export function dialogQuestion(payload: JsonObject): Question | undefined {
  if (payload.notification_type !== 'ToolPermission') return undefined;
  const details = objectIn(payload.details);
  switch (details.type) {
    case 'exec':
      return exactQuestion('command', textIn(details.command));
    case 'edit':
      return withChanges(
        pathsQuestion(details.originalContent ? 'edit' : 'write', [textIn(details.filePath)]),
        replacement(details.originalContent ?? '', details.newContent),
      );
    case 'info':
      return pathsQuestion('fetch', listIn(details.urls).map(textIn));
    case 'mcp':
      return exactQuestion('mcp', mcpToolName(details.serverName, details.toolName));
    default:
      return undefined;
  }
}

function mcpToolName(server: unknown, tool: unknown): string | undefined {
  return typeof server === 'string' && typeof tool === 'string' ? mcpName(server, tool) : undefined;
}

/** How a call ended, from its `AfterTool`. A command that fails is no error to Gemini, and its code is only in the text. */
export function resultOf({ tool_name: tool, tool_response: response }: JsonObject): ActionResult {
  const { error, llmContent, returnDisplay } = objectIn(response);
  if (error) return { outcome: 'failed', exitCode: null };
  if (tool !== SHELL_TOOL) return { outcome: 'succeeded', exitCode: null };
  const text = textIn(llmContent) ?? '';
  const trailer = /^(?:<untrusted_context.*>\n)?Output: /.test(text) ? TRAILER.exec(text) : null;
  if (!trailer) return { outcome: 'finished', exitCode: null };
  const [, code, signal] = trailer;
  if (signal) return { outcome: 'failed', exitCode: null };
  // There is no line for a code of 0, so the command itself may have printed this one.
  const isOwnOutput = code !== undefined && displayed(returnDisplay).trimEnd().endsWith(`Exit Code: ${code}`);
  return isOwnOutput ? { outcome: 'finished', exitCode: null } : exitedWith(Number(code ?? 0));
}

/** Output that went through a terminal comes as rows of styled pieces. */
function displayed(output: unknown): string {
  const pieces = listIn(output).flatMap(listIn);
  return textIn(output) ?? pieces.map((piece) => textIn(objectIn(piece).text) ?? '').join('');
}
