import { dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { relayTo, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { serveCallbacks } from '../common/callbacks/server.js';
import type { TurnReport } from '../common/callbacks/turns.js';
import { CommandLine } from '../common/command-line.js';
import { appendToLists, objectIn, readSettings, textIn, type JsonObject } from '../common/json.js';
import type { LaunchContext, PrepareLaunch } from '../common/launch.js';
import { endsWithTurn, lacksGrant } from '../common/task.js';
import { UsageFiles } from '../common/usage/usage-files.js';
import {
  AGENT_NOT_NAMED,
  enabledVariable,
  neverAsksButGatedWarning,
  neverAsksWarning,
  withoutChannel,
} from '../common/warnings.js';
import { withApprovalMode } from '../gemini/approval-mode.js';
import { hasShortFlag, runsNoModel } from '../gemini/arguments.js';
import { commandHook } from '../gemini/command-hook.js';
import { worktreeTrustEnv } from '../gemini/folder-trust.js';
import { qwenFolder } from './files.js';
import { QwenGate } from './gate.js';
import { QWEN_TRANSCRIPT } from './usage.js';

/** Whatever its settings say, Qwen waits 60 s for a hook and then runs the call. So a held call is refused sooner. */
const HOLD_S = 45;
const HOOK_TIMEOUT_S = 60;
const SUBCOMMANDS = /^(?:auth|extensions|hooks|mcp)$/;
/** A headless Qwen sends no `SessionStart`, so `UserPromptSubmit` also proves the gate. */
const REPORTING_EVENTS = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'];

export const prepareQwen: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'qwen');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  if (runsNoModel(given, SUBCOMMANDS))
    return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const home = qwenFolder(spec.env.HOME ?? '/', spec.env);
  const user = await readSettings(join(home, 'settings.json'));
  const { command, neverAsks } = withApprovalMode(given, textIn(objectIn(user?.tools).approvalMode));

  // Belay's hooks go in a copy of the system defaults, which override no user setting.
  const defaults = await context.place.readToCopy(systemDefaultsPath(spec));
  const project = spec.cwd === spec.env.HOME ? undefined : await readSettings(join(spec.cwd, '.qwen/settings.json'));
  const whyOff = whyHooksAreOff(given, spec.env, { defaults, user, project });
  const hooks = whyOff ? defaults?.hooks : await withBelaysHooks(defaults?.hooks, context, endsWithTurn(spec));
  // In Qwen's settings an `ask` rule outranks every `allow` rule.
  const permissions = lacksGrant(spec, 'command')
    ? appendToLists(defaults?.permissions, ['ask'], 'run_shell_command')
    : defaults?.permissions;
  const server = await context.toolServer();
  const own = server && { [server.name]: { command: server.command, args: server.args, timeout: server.timeoutMs } };
  const servers = own && { mcpServers: { ...objectIn(defaults?.mcpServers), ...own } };
  const file = await context.privateFile(
    'defaults.json',
    JSON.stringify({ ...defaults, hooks, permissions, ...servers }),
  );
  const trust = await worktreeTrustEnv(spec, context, {
    variable: 'QWEN_CODE_TRUSTED_FOLDERS_PATH',
    usualFile: join(home, 'trustedFolders.json'),
  });
  const launch = { argv: command.argv, env: { ...spec.env, ...trust, QWEN_CODE_SYSTEM_DEFAULTS_PATH: file } };
  if (whyOff) return withoutChannel(launch, neverAsks.map(neverAsksWarning), whyOff);
  return {
    ...launch,
    warnings: neverAsks.map(neverAsksButGatedWarning),
    isMetered:
      !given.flag('--no-chat-recording') &&
      given.value('--chat-recording') !== 'false' &&
      (objectIn(project?.general).chatRecording ?? objectIn(user?.general).chatRecording) !== false,
    reportsTurns: endsWithTurn(spec),
    hasChannel: true,
    gate: context.headless ? 'launch' : 'idle',
  };
};

async function withBelaysHooks(hooks: unknown, context: LaunchContext, reportsTurns: boolean): Promise<JsonObject> {
  const gate = new QwenGate(context);
  const files = new UsageFiles(context, QWEN_TRANSCRIPT);
  const url = await serveCallbacks(context, (callback) => {
    files.follow(callback.payload);
    gate.handle(callback);
  });
  const { blocking, reporting } = await relayTo(context, url, HOLD_S);
  const hook = (line: string) => ({ hooks: [commandHook(line, HOOK_TIMEOUT_S)] });
  const all = appendToLists(appendToLists(hooks, ['PreToolUse'], hook(blocking)), REPORTING_EVENTS, hook(reporting));
  if (!reportsTurns) return all;
  return appendToLists(all, ['UserPromptSubmit', 'Stop'], hook(await turnCallbackCommand(context, qwenTurn)));
}

function whyHooksAreOff(
  command: CommandLine,
  env: LaunchSpec['env'],
  { defaults, user, project }: Record<'defaults' | 'user' | 'project', JsonObject | undefined>,
): string | undefined {
  const isDisabled = project?.disableAllHooks ?? user?.disableAllHooks ?? defaults?.disableAllHooks;
  const cause =
    command.flag('--bare') ??
    enabledVariable(env, 'QWEN_CODE_SIMPLE') ??
    (isDisabled ? 'disableAllHooks in its settings.json' : undefined);
  if (cause) return `Qwen's hooks are turned off by ${cause}. Remove that.`;
  if (user?.hooks && project?.hooks)
    return "Qwen leaves out Belay's hooks when ~/.qwen/settings.json and the project's .qwen/settings.json both have hooks. Move them into one of the two.";
  if ([project, user, defaults].map((each) => objectIn(each?.ui).enableSpeculation).find((on) => on !== undefined))
    return 'With ui.enableSpeculation in its settings.json, Qwen runs tools without its hooks. Remove that setting.';
  const isSandboxed =
    command.flag('--sandbox') ?? (hasShortFlag(command, 's') || !/^(?:0|false|)$/i.test(env.QWEN_SANDBOX ?? ''));
  return isSandboxed && !env.SANDBOX
    ? "Belay's hooks cannot be reached from Qwen's own sandbox. Remove --sandbox and QWEN_SANDBOX."
    : undefined;
}

/** Qwen sends `UserPromptSubmit` before every request to the model, and no `Stop` after one that fails. */
function qwenTurn({ hook_event_name: event, last_assistant_message: message }: JsonObject): TurnReport {
  return event === 'Stop' ? { message: textIn(message) } : 'unfinished';
}

function systemDefaultsPath({ env }: LaunchSpec): string {
  const folder = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const settings = env.QWEN_CODE_SYSTEM_SETTINGS_PATH ?? join(folder, 'settings.json');
  return env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ?? join(dirname(settings), 'system-defaults.json');
}
