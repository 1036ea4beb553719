import { hash } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import { mcpName } from '#terminal';
import type { LaunchContext, PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { withApprovalMode } from './approval-mode.js';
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

const log = serviceLog('runner');

/** Gemini hides most variables from its hooks, but not those with its own prefix. */
const LAUNCH_VARIABLE = 'GEMINI_CLI_SUPERVISED_LAUNCH';
const EXTENSION = /^belay-(\d+)-[A-Za-z0-9]{6}$/;
const HOOK_TIMEOUT_MS = 10_000;

interface Hook {
  readonly event: string;
  /** A regular expression for the names of the tools that it applies to. */
  readonly matcher?: string;
  readonly command: string;
}

export const prepareGemini: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'gemini');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const home = spec.env.GEMINI_CLI_HOME ?? spec.env.HOME;
  const settings = home ? await readSettings(join(home, '.gemini/settings.json')) : undefined;
  const { command, warnings } = withApprovalMode(given, textIn(objectIn(settings?.general).defaultApprovalMode));
  let launch = { argv: command.argv, env: spec.env };
  const screenOnly = (why: string) => withoutChannel(launch, warnings, why);
  if (!home)
    return screenOnly("Belay adds its hook under ~/.gemini, and HOME is not set. Set it in the agent's environment.");
  const trust = await worktreeTrustEnv(spec, context, {
    variable: 'GEMINI_CLI_TRUSTED_FOLDERS_PATH',
    usualFile: join(home, '.gemini/trustedFolders.json'),
  });
  launch = { ...launch, env: { ...spec.env, ...trust } };
  if (objectIn(settings?.hooksConfig).enabled === false)
    return screenOnly("Gemini's hooks are turned off. Set hooksConfig.enabled to true in its settings.json.");
  if (given.flag('-e', '--extensions'))
    return screenOnly("--extensions turns off the extension that holds Belay's hook. Remove that flag.");

  const listening = await questionCallbackCommand(context, questionReader(context));
  const hooks = [
    { event: 'BeforeTool', matcher: '^run_shell_command$', command: listening },
    { event: 'Notification', command: listening },
    ...(await taskHooks(spec, context)),
  ];
  const extensions = join(home, '.gemini/extensions');
  const name = await addExtension(context, extensions, hooks).catch(logFailure(log, "Adding Gemini's extension"));
  if (!name) return screenOnly(`Belay could not add its hook to ${extensions}. Make that folder writable.`);
  const env = { ...launch.env, [LAUNCH_VARIABLE]: name };
  return { ...launch, env, warnings, reportsTurns: isAgentTask(spec), hasChannel: true };
};

/** Hooks hold a task to its grants. Gemini's read-only mode cannot: it is for planning, and Gemini asks to leave it. */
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

/** `AfterAgent` also follows an error, and joins all of the turn's messages, so the ending is read from the transcript. */
async function geminiTurn({ hook_event_name: event, transcript_path: path }: JsonObject): Promise<TurnReport> {
  if (event !== 'AfterAgent') return 'unfinished';
  const last = (await readJsonLines(path)).findLast(
    ({ type }) => type === 'user' || type === 'gemini' || type === 'error',
  );
  return last?.type === 'gemini' ? { message: textIn(last.content) } : 'unfinished';
}

/**
 * Gemini has no flag for a hook, and takes extra settings only from a file that root owns. So the hook comes as an
 * extension, which is removed when the agent exits, and does nothing in another Gemini that loads it meanwhile.
 */
async function addExtension(context: LaunchContext, extensions: string, wanted: readonly Hook[]): Promise<string> {
  const folder = await context.temporaryFolder(extensions, `belay-${process.pid}-`);
  const name = basename(folder);
  const hooks = wanted.reduce<JsonObject>((all, { event, matcher, command: line }) => {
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

/** Only `BeforeTool` says where a command will run. Tool calls overlap, so each folder is kept for the whole launch. */
function questionReader({ ifOtherFolder }: LaunchContext): (payload: JsonObject) => Question | undefined {
  const folders = new Map<string, string>();
  const keyOf = (command: unknown) => hash('sha256', textIn(command) ?? '');
  return (payload) => {
    const { command, dir_path: path } = objectIn(payload.tool_input);
    const folder = ifOtherFolder(path);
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
