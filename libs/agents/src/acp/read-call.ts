import { commandLine } from '#domain/launch';
import { CHOICES, type PromptKind, type Question } from '#domain/question';
import type { ActionResult } from '#domain/run/model/action';
import { mcpName, question, summaryOf } from '#terminal';
import { exitedWith, NOT_RUN } from '../common/calls.js';
import { replacement, withChanges } from '../common/changes.js';
import { listIn, objectIn, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext } from '../common/launch.js';
import { exactQuestion, pathFrom, pathsQuestion } from '../common/questions.js';

export interface Source extends Pick<LaunchContext, 'ifOtherFolder'> {
  /** The name that the agent gave itself. */
  readonly agent: string;
  readonly cwd: string;
}

const KINDS: ReadonlyMap<unknown, PromptKind> = new Map([
  ['execute', 'command'],
  ['read', 'read'],
  ['search', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['fetch', 'fetch'],
]);

/** Kilo is a fork of OpenCode. */
export const isOpenCode = (agent: string): boolean => /^(?:opencode|kilo)$/i.test(agent);

export function toolNameOf(call: JsonObject): string {
  const named = call.name ?? objectIn(objectIn(call._meta).claudeCode).toolName;
  return textIn(named) ?? textIn(call.kind) ?? 'other';
}

/** What a tool call would do. A title is written for people, so a question that rests on one is not exact. */
export function questionOf(call: JsonObject, source: Source): Question {
  const kind = KINDS.get(call.kind) ?? 'other';
  const known = mcpQuestion(call) ?? knownQuestion(kind, call, source);
  if (known) return known;
  const title = textIn(call.title) ?? toolNameOf(call);
  // A deny can still match a title that is the command, or the name of a tool.
  const subject = kind === 'command' || kind === 'other' ? title : null;
  return question(kind, summaryOf(kind, subject) ?? title, { subject, choices: CHOICES });
}

function mcpQuestion(call: JsonObject): Question | undefined {
  const gemini = objectIn(objectIn(objectIn(call._meta)['gemini-cli']).mcp);
  const [server, tool] = [textIn(gemini.server_name), textIn(gemini.tool_name)];
  const name = server && tool ? mcpName(server, tool) : toolNameOf(call);
  if (!name.startsWith('mcp__')) return undefined;
  return exactQuestion('mcp', name, { toolCall: call.rawInput ? { name, arguments: objectIn(call.rawInput) } : null });
}

function knownQuestion(kind: PromptKind, call: JsonObject, source: Source): Question | undefined {
  const input = objectIn(call.rawInput);
  if (kind === 'other') return undefined;
  if (kind === 'fetch') return exactQuestion(kind, textIn(input.url));
  if (kind === 'command')
    return source.agent === 'gemini-cli' ? geminiCommand(call, source) : commandQuestion(call, input, source);
  const diffs = contentOf(call).filter(({ type }) => type === 'diff');
  const named = [...diffs, ...listIn(call.locations).map(objectIn)].map(({ path }) => pathFrom(source.cwd, path));
  const paths = [...new Set(named)];
  const creates = kind === 'edit' && diffs.length > 0 && diffs.every(({ oldText }) => !oldText);
  const changes = diffs.flatMap(({ oldText, newText }) => replacement(oldText ?? '', newText));
  const asked = withChanges(pathsQuestion(creates ? 'write' : kind, paths), changes);
  // A search picks its own files, a move has two ends, and some agents describe a command as a read.
  const isPartial = call.kind === 'search' || (call.kind === 'move' && paths.length < 2) || 'command' in input;
  return asked && isPartial ? { ...asked, exact: false } : asked;
}

/** The arguments are the model's, which can name a folder under a key that the tool ignores. */
function commandQuestion(call: JsonObject, input: JsonObject, { agent, ifOtherFolder }: Source): Question | undefined {
  const words = listIn(input.command);
  const isArgv = words.length > 0 && words.every((word) => typeof word === 'string');
  const command = isArgv ? commandLine(words) : textIn(input.command);
  // OpenCode gives the folder only with the update that starts the call.
  if (isOpenCode(agent))
    return exactQuestion('command', command, {
      directory: ifOtherFolder(input.workdir),
      exact: call.status !== undefined && call.status !== 'pending',
    });
  const directory = [input.cwd, input.workdir, input.directory, input.dir_path].map(ifOtherFolder).find(Boolean);
  const risk = input.dangerouslyDisableSandbox ? 'high' : 'unknown';
  return exactQuestion('command', command, { directory, exact: directory === undefined, risk });
}

/**
 * Gemini CLI sends no arguments. A release that gives the folder in a note of its own has the bare command as the
 * title. The model's description follows in that note, so a second `]` leaves the folder's end in doubt.
 */
function geminiCommand(call: JsonObject, { ifOtherFolder }: Source): Question | undefined {
  const note = textIn(objectIn(contentOf(call)[0]?.content).text) ?? '';
  if (note.startsWith('[current working directory ')) return exactQuestion('command', textIn(call.title));
  const folder = /^\[in ([^\]]+)\][^\]]*$/.exec(note)?.[1];
  return folder ? exactQuestion('command', textIn(call.title), { directory: ifOtherFolder(folder) }) : undefined;
}

const contentOf = (call: JsonObject): JsonObject[] => listIn(call.content).map(objectIn);

/** How a call went that is `completed` or `failed`. Most agents call a command completed whatever its exit code. */
export function resultOf(call: JsonObject): ActionResult {
  const output = objectIn(call.rawOutput);
  const hasFailed = call.status === 'failed';
  // OpenCode's words for a call that its own rules deny, or that it drops because another was rejected.
  if (hasFailed && /^The user (?:rejected permission|has specified a rule)/.test(textIn(output.error) ?? ''))
    return NOT_RUN;
  if (call.kind !== 'execute') return { outcome: hasFailed ? 'failed' : 'succeeded', exitCode: null };
  const inText = hasFailed ? /^Exit code (\d{1,3})\b/.exec(textIn(call.rawOutput) ?? '')?.[1] : undefined;
  const { exit_code: ofTerminal } = objectIn(objectIn(call._meta).terminal_exit);
  const code = [ofTerminal, output.exit_code, objectIn(output.metadata).exit, Number(inText)].find(isExitCode);
  return code === undefined ? { outcome: hasFailed ? 'failed' : 'finished', exitCode: null } : exitedWith(code);
}

function isExitCode(code: unknown): code is number {
  return typeof code === 'number' && Number.isInteger(code) && code >= 0 && code <= 255;
}
