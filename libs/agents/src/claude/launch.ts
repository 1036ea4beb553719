import { dirname, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import { bypassingProxy, type LaunchContext, type PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { serveCallbacks } from '../common/callbacks/server.js';
import { listIn, objectIn, parseObject, readSettings, textIn, appendToLists, type JsonObject } from '../common/json.js';
import { permissionRequest } from '../common/callbacks/permission-request.js';
import { exactQuestion, pathsQuestion } from '../common/questions.js';
import { isAgentTask, lacksGrant } from '../common/task.js';
import { serveTurnCallbacks, type TurnReport } from '../common/callbacks/turns.js';

/** A prompt may wait on a person for days. Once the hook has timed out, the answer is typed into the dialog. */
const HOOK_TIMEOUT_S = 7 * 24 * 3600;
const ASKING_MODES = ['manual', 'default', 'plan'];
const TURN_EVENTS = ['UserPromptSubmit', 'Stop', 'StopFailure'];

export const prepareClaude: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'claude');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const settings = await settingsFromFlag(given, spec.cwd);
  const skipFlag = given.flag('--dangerously-skip-permissions');
  const userLevel = await userSettings(spec);
  const mode = given.value('--permission-mode') ?? defaultMode(settings) ?? defaultMode(userLevel);
  const warnings: string[] = [];
  if (skipFlag) warnings.push(neverAsksWarning(skipFlag));
  else if (mode && !ASKING_MODES.includes(mode)) warnings.push(neverAsksWarning(`the permission mode ${mode}`));
  // By default Claude starts in a mode that runs commands without asking.
  const command = (skipFlag ?? mode) ? given : given.with('--permission-mode', 'manual');

  const screenOnly = (why: string) => withoutChannel({ ...spec, argv: command.argv }, warnings, why);
  if (!settings)
    return screenOnly(
      'Belay could not add its hook to --settings. Give that flag a JSON object, or a file that holds one.',
    );
  if (given.flag('--bare') ?? settings.disableAllHooks ?? userLevel?.disableAllHooks)
    return screenOnly("Claude's hooks are turned off by --bare or disableAllHooks. Remove that setting.");

  const url = await serveCallbacks(context, (callback) => {
    const question = claudeQuestion(callback.payload, context);
    if (!question) return callback.release();
    const request = permissionRequest(callback, question);
    callback.onAbandoned(() => context.listener.withdrawn(request));
    context.listener.requested(request);
  });
  let hooks = appendToLists(settings.hooks, ['PermissionRequest'], {
    hooks: [{ type: 'http', url, timeout: HOOK_TIMEOUT_S }],
  });
  const reportsTurns = isAgentTask(spec);
  if (reportsTurns) {
    hooks = appendToLists(hooks, TURN_EVENTS, {
      hooks: [{ type: 'http', url: await serveTurnCallbacks(context, claudeTurn) }],
    });
  }
  // Any user can read a process's arguments, so the secret URL goes in a file.
  const file = await context.privateFile(
    'settings.json',
    JSON.stringify({ ...(lacksGrant(spec, 'command') ? askingForCommands(settings) : settings), hooks }),
  );
  const { argv } = command.withValue('--settings', file);
  return { argv, env: bypassingProxy(spec.env), warnings, reportsTurns, hasChannel: true };
};

/** Claude also sends `Stop` when it pauses for background agents, and that does not end its turn. */
function claudeTurn(payload: JsonObject): TurnReport {
  const waits = listIn(payload.background_tasks)
    .map(objectIn)
    .some(({ type }) => type === 'subagent' || type === 'workflow' || type === 'teammate');
  return payload.hook_event_name === 'Stop' && !waits
    ? { message: textIn(payload.last_assistant_message) }
    : 'unfinished';
}

/** In Claude's settings an `ask` rule outranks every `allow` rule, and `deny` rules still apply. */
function askingForCommands(settings: JsonObject): JsonObject {
  return {
    ...settings,
    permissions: appendToLists(settings.permissions, ['ask'], 'Bash'),
    sandbox: { ...objectIn(settings.sandbox), autoAllowBashIfSandboxed: false },
  };
}

/** Undefined for an unknown tool, and for one whose dialog needs more than an allow or a deny. */
function claudeQuestion(payload: JsonObject, { ifOtherFolder }: LaunchContext): Question | undefined {
  const name = textIn(payload.tool_name) ?? '';
  const input = objectIn(payload.tool_input);
  const path = textIn(input.file_path ?? input.notebook_path);
  const paths = [path?.startsWith('/') ? path : undefined];
  switch (name) {
    case 'Bash':
      return exactQuestion('command', textIn(input.command), {
        risk: input.dangerouslyDisableSandbox ? 'high' : 'unknown',
        // Claude runs `cd` without asking, and its shell stays in that folder for later commands.
        directory: ifOtherFolder(payload.cwd),
      });
    case 'Read':
      return pathsQuestion('read', paths);
    case 'Edit':
    case 'MultiEdit':
    case 'NotebookEdit':
      return pathsQuestion('edit', paths);
    case 'Write':
      return pathsQuestion('write', paths);
    case 'WebFetch':
      return exactQuestion('fetch', textIn(input.url));
    default:
      return name.startsWith('mcp__')
        ? exactQuestion('mcp', name, { toolCall: { name, arguments: input } })
        : undefined;
  }
}

/** Claude takes only one `--settings`, so the user's are merged into Belay's. Undefined when they cannot be read. */
async function settingsFromFlag(command: CommandLine, cwd: string): Promise<JsonObject | undefined> {
  const value = command.value('--settings');
  if (value === undefined) return {};
  if (value.trimStart().startsWith('{')) return parseObject(value);
  const path = resolve(cwd, value);
  const settings = await readSettings(path);
  return settings?.permissions
    ? { ...settings, permissions: withAbsolutePaths(objectIn(settings.permissions), dirname(path)) }
    : settings;
}

/** A rule's path with one leading slash is relative to its settings file, and Belay's copy is in another folder. */
function withAbsolutePaths(permissions: JsonObject, folder: string): JsonObject {
  const anchor = (rule: unknown) =>
    textIn(rule)?.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${join(folder, '/')}`) ?? rule;
  return Object.fromEntries(
    Object.entries(permissions).map(([key, value]) => [key, Array.isArray(value) ? value.map(anchor) : value]),
  );
}

/** The project's settings are not read: they came with the repository, so a mode there is not the user's choice. */
async function userSettings({ env }: LaunchSpec): Promise<JsonObject | undefined> {
  const folder = env.CLAUDE_CONFIG_DIR ?? (env.HOME && join(env.HOME, '.claude'));
  return folder ? readSettings(join(folder, 'settings.json')) : undefined;
}

function defaultMode(settings: JsonObject | undefined): string | undefined {
  return textIn(objectIn(settings?.permissions).defaultMode);
}
