import { hash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import { mcpName } from '#terminal';
import {
  neverAsksWarning,
  AGENT_NOT_NAMED,
  withoutChannel,
  type LaunchContext,
  type PrepareLaunch,
} from '../common/launch.js';
import { CommandLine } from '../common/command-line.js';
import { worktreeTrustEnv } from './folder-trust.js';
import { questionCallbackCommand, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import {
  listIn,
  objectIn,
  readJsonLines,
  readSettings,
  textIn,
  appendToLists,
  type JsonObject,
} from '../common/json.js';
import { DENIAL_MESSAGE, exactQuestion, pathsQuestion } from '../common/questions.js';
import { isAgentTask, lacksGrant } from '../common/task.js';
import type { TurnReport } from '../common/callbacks/turns.js';

/** Gemini hides most variables from its hooks, but not those with its own prefix. */
const LAUNCH_VARIABLE = 'GEMINI_CLI_SUPERVISED_LAUNCH';
const EXTENSION = /^belay-(\d+)-[A-Za-z0-9]{6}$/;
const HOOK_TIMEOUT_MS = 10_000;
/** These refuse an approval mode. */
const SUBCOMMANDS = 'auth channel extension extensions gemma hook hooks mcp models skill skills'.split(' ');

interface Hook {
  readonly event: string;
  /** Of a tool's name. */
  readonly matcher?: string;
  readonly command: string;
}

export const prepareGemini: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'gemini');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const home = spec.env.GEMINI_CLI_HOME ?? spec.env.HOME;
  const settings = home ? await readSettings(join(home, '.gemini/settings.json')) : undefined;
  const { command, warnings } = withApprovalMode(given, textIn(objectIn(settings?.general).defaultApprovalMode));
  if (!home) return withoutChannel({ ...spec, argv: command.argv }, warnings, 'HOME is not set');
  const trust = await worktreeTrustEnv(spec, context, {
    variable: 'GEMINI_CLI_TRUSTED_FOLDERS_PATH',
    usualFile: join(home, '.gemini/trustedFolders.json'),
  });
  const launch = { argv: command.argv, env: { ...spec.env, ...trust } };
  if (objectIn(settings?.hooksConfig).enabled === false)
    return withoutChannel(launch, warnings, 'hooks are turned off');
  if (given.flag('-e', '--extensions')) return withoutChannel(launch, warnings, '--extensions leaves out our hook');

  const listening = await questionCallbackCommand(context, questionReader(context));
  const hooks = [
    { event: 'BeforeTool', matcher: '^run_shell_command$', command: listening },
    { event: 'Notification', command: listening },
    ...(await taskHooks(spec, context)),
  ];
  const extensions = join(home, '.gemini/extensions');
  const name = await addExtension(context, extensions, hooks).catch(() => undefined);
  if (!name) return withoutChannel(launch, warnings, `${extensions} is not writable`);
  return {
    argv: command.argv,
    env: { ...launch.env, [LAUNCH_VARIABLE]: name },
    warnings,
    reportsTurns: isAgentTask(spec),
    reports: ['command', 'edit', 'write', 'fetch', 'mcp'],
  };
};

/** Its read-only mode is for drawing up a plan and asks to leave it, so hooks hold it to its grants instead. */
async function taskHooks(spec: LaunchSpec, context: LaunchContext): Promise<Hook[]> {
  if (!isAgentTask(spec)) return [];
  const command = await turnCallbackCommand(context, geminiTurn);
  const before = (tools: string, reply: object) => ({
    event: 'BeforeTool',
    matcher: `^(${tools})$`,
    command: `echo '${JSON.stringify(reply)}'`,
  });
  return [
    { event: 'BeforeAgent', command },
    { event: 'AfterAgent', command },
    ...(lacksGrant(spec, 'edit') ? [before('write_file|replace', { decision: 'deny', reason: DENIAL_MESSAGE })] : []),
    ...(lacksGrant(spec, 'command') ? [before('run_shell_command', { decision: 'ask' })] : []),
  ];
}

/** `AfterAgent` comes after an error too, and with all that the turn has said. The transcript tells how it ended. */
async function geminiTurn({ hook_event_name: event, transcript_path: path }: JsonObject): Promise<TurnReport> {
  if (event !== 'AfterAgent') return 'unfinished';
  const last = (await readJsonLines(path)).findLast(
    ({ type }) => type === 'user' || type === 'gemini' || type === 'error',
  );
  return last?.type === 'gemini' ? { message: textIn(last.content) } : 'unfinished';
}

/** Gemini CLI and Qwen Code choose their approval mode in the same way. */
export function withApprovalMode(
  given: CommandLine,
  usersMode: string | undefined,
): { command: CommandLine; warnings: string[] } {
  const mode = given.flag('-y', '--yolo') ? 'yolo' : (given.value('--approval-mode') ?? usersMode);
  if (given.flag(...SUBCOMMANDS)) return { command: given, warnings: [] };
  if (mode === undefined) return { command: given.with('--approval-mode=default'), warnings: [] };
  return {
    command: given,
    warnings: ['default', 'plan'].includes(mode) ? [] : [neverAsksWarning(`the approval mode ${mode}`)],
  };
}

/**
 * Gemini has no flag for a hook, and takes extra settings only from a file that root owns. So the hook comes as an
 * extension, which goes with the process and does nothing in any other launch that loads it meanwhile.
 */
async function addExtension(context: LaunchContext, extensions: string, ours: readonly Hook[]): Promise<string> {
  const folder = await context.temporaryFolder(extensions, `belay-${process.pid}-`);
  const name = basename(folder);
  const hooks = ours.reduce<JsonObject>((all, { event, matcher, command: line }) => {
    const command = `if printenv ${LAUNCH_VARIABLE} | grep -qx ${name}; then ${line}; fi`;
    return appendToLists(all, [event], {
      matcher,
      hooks: [{ name, type: 'command', command, timeout: HOOK_TIMEOUT_MS }],
    });
  }, {});
  await mkdir(join(folder, 'hooks'));
  await writeFile(join(folder, 'hooks/hooks.json'), JSON.stringify({ hooks }));
  await writeFile(join(folder, 'gemini-extension.json'), JSON.stringify({ name, version: '1.0.0' }));
  for (const other of (await readdir(extensions)).filter(isLeftByADeadRunner)) {
    await rm(join(extensions, other), { recursive: true, force: true });
  }
  return name;
}

function isLeftByADeadRunner(name: string): boolean {
  const pid = EXTENSION.exec(name)?.[1];
  try {
    return pid !== undefined && !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Only the hook before a tool says where its command will run. Calls overlap, so a command's folder is never forgotten. */
function questionReader({ elsewhere }: LaunchContext): (payload: JsonObject) => Question | undefined {
  const folders = new Map<string, string>();
  const keyOf = (command: unknown) => hash('sha256', textIn(command) ?? '');
  return (payload) => {
    const { command, dir_path: path } = objectIn(payload.tool_input);
    const folder = elsewhere(path);
    if (folder) folders.set(keyOf(command), folder);
    const question = geminiQuestion(payload);
    return question?.kind === 'command' ? { ...question, directory: folders.get(keyOf(question.subject)) } : question;
  };
}

function geminiQuestion(payload: JsonObject): Question | undefined {
  if (payload.notification_type !== 'ToolPermission') return undefined;
  const details = objectIn(payload.details);
  const [server, tool] = [textIn(details.serverName), textIn(details.toolName)];
  switch (details.type) {
    case 'exec':
      return exactQuestion('command', textIn(details.command));
    case 'edit':
      return pathsQuestion(details.originalContent ? 'edit' : 'write', [textIn(details.filePath)]);
    case 'info':
      return pathsQuestion('fetch', listIn(details.urls).map(textIn));
    case 'mcp':
      return exactQuestion('mcp', server && tool && mcpName(server, tool));
    default:
      return undefined;
  }
}
