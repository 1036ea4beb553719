import { dirname, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { Question } from '#domain/question';
import {
  bypassingProxy,
  neverAsksWarning,
  AGENT_NOT_NAMED,
  withoutChannel,
  type LaunchContext,
  type PrepareLaunch,
} from '../common/launch.js';
import { CommandLine } from '../common/command-line.js';
import { serveCallbacks } from '../common/callbacks/server.js';
import { listIn, objectIn, parseObject, readSettings, textIn, appendToLists, type JsonObject } from '../common/json.js';
import { permissionRequest } from '../common/callbacks/permission-request.js';
import { exactQuestion, pathsQuestion } from '../common/questions.js';
import { isAgentTask, lacksGrant } from '../common/task.js';
import { serveTurnCallbacks, type TurnReport } from '../common/callbacks/turns.js';

/** A prompt may wait on a person for days. After this its dialog is answered by key. */
const HOOK_TIMEOUT_S = 7 * 24 * 3600;
const ASKING_MODES = ['manual', 'default', 'plan'];
const TURN_EVENTS = ['UserPromptSubmit', 'Stop', 'StopFailure'];

export const prepareClaude: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'claude');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const settings = await ownSettings(given, spec.cwd);
  const skips = given.flag('--dangerously-skip-permissions');
  const users = await userSettings(spec);
  const mode = given.value('--permission-mode') ?? defaultMode(settings) ?? defaultMode(users);
  const warnings: string[] = [];
  if (skips) warnings.push(neverAsksWarning(skips));
  else if (mode && !ASKING_MODES.includes(mode)) warnings.push(neverAsksWarning(`the permission mode ${mode}`));
  // Left to itself Claude starts in a mode that runs commands unasked.
  const command = (skips ?? mode) ? given : given.with('--permission-mode', 'manual');

  const launch = { argv: command.argv, env: spec.env };
  if (!settings)
    return withoutChannel(launch, warnings, 'the value of --settings is not a JSON object or a file with one');
  if (given.flag('--bare') ?? settings.disableAllHooks ?? users?.disableAllHooks)
    return withoutChannel(launch, warnings, 'hooks are turned off');

  const url = await serveCallbacks(context, (call) => {
    const question = claudeQuestion(call.payload, context);
    if (!question) {
      call.release();
      return;
    }
    const request = permissionRequest(call, question);
    call.onAbandoned(() => context.listener.withdrawn(request));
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
  // Any user can read a process's arguments, so the address goes in a file.
  const file = await context.privateFile(
    'settings.json',
    JSON.stringify({ ...(lacksGrant(spec, 'command') ? askingForCommands(settings) : settings), hooks }),
  );
  return {
    argv: command.withValue('--settings', file).argv,
    env: bypassingProxy(spec.env),
    warnings,
    reportsTurns,
    reports: ['command', 'read', 'edit', 'write', 'fetch', 'mcp'],
  };
};

/** Claude also stops to wait for agents that work in the background, and goes on once they have reported. */
function claudeTurn(payload: JsonObject): TurnReport {
  const waits = listIn(payload.background_tasks)
    .map(objectIn)
    .some(({ type }) => type === 'subagent' || type === 'workflow' || type === 'teammate');
  return payload.hook_event_name === 'Stop' && !waits
    ? { message: textIn(payload.last_assistant_message) }
    : 'unfinished';
}

/** A rule that asks outranks any that allows, and leaves those that deny. */
function askingForCommands(settings: JsonObject): JsonObject {
  return {
    ...settings,
    permissions: appendToLists(settings.permissions, ['ask'], 'Bash'),
    sandbox: { ...objectIn(settings.sandbox), autoAllowBashIfSandboxed: false },
  };
}

/** Undefined for a tool whose dialog a plain allow does not answer, or that we do not know. */
function claudeQuestion(payload: JsonObject, { elsewhere }: LaunchContext): Question | undefined {
  const name = textIn(payload.tool_name) ?? '';
  const input = objectIn(payload.tool_input);
  const path = textIn(input.file_path ?? input.notebook_path);
  const paths = [path?.startsWith('/') ? path : undefined];
  switch (name) {
    case 'Bash':
      return exactQuestion('command', textIn(input.command), {
        risk: input.dangerouslyDisableSandbox ? 'high' : 'unknown',
        // Its shell stays where a `cd` took it, and it does not ask about that.
        directory: elsewhere(payload.cwd),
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

/** Claude takes one `--settings`, so the user's go into ours. Undefined when they cannot be read. */
async function ownSettings(command: CommandLine, cwd: string): Promise<JsonObject | undefined> {
  const value = command.value('--settings');
  if (value === undefined) return {};
  if (value.trimStart().startsWith('{')) return parseObject(value);
  const path = resolve(cwd, value);
  const settings = await readSettings(path);
  return settings?.permissions
    ? { ...settings, permissions: anchored(objectIn(settings.permissions), dirname(path)) }
    : settings;
}

/** A rule's path that starts with one slash is relative to its settings file, which our copy is not beside. */
function anchored(permissions: JsonObject, folder: string): JsonObject {
  const anchor = (rule: unknown) =>
    textIn(rule)?.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${join(folder, '/')}`) ?? rule;
  return Object.fromEntries(
    Object.entries(permissions).map(([key, value]) => [key, Array.isArray(value) ? value.map(anchor) : value]),
  );
}

/** A project's settings came with its repository, so a mode there is not the user's choice. */
async function userSettings({ env }: LaunchSpec): Promise<JsonObject | undefined> {
  const folder = env.CLAUDE_CONFIG_DIR ?? (env.HOME && join(env.HOME, '.claude'));
  return folder ? readSettings(join(folder, 'settings.json')) : undefined;
}

function defaultMode(settings: JsonObject | undefined): string | undefined {
  return textIn(objectIn(settings?.permissions).defaultMode);
}
