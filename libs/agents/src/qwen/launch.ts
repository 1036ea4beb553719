import { dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { PrepareLaunch } from '../common/launch.js';
import { AGENT_NOT_NAMED, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import { CommandLine } from '../common/command-line.js';
import { worktreeTrustEnv } from '../gemini/folder-trust.js';
import { withApprovalMode } from '../gemini/approval-mode.js';
import { questionCallbackCommand, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { objectIn, readSettings, textIn, appendToLists, type JsonObject } from '../common/json.js';
import { exactQuestion } from '../common/questions.js';
import { isAgentTask, lacksGrant } from '../common/task.js';
import type { TurnReport } from '../common/callbacks/turns.js';

const HOOK_TIMEOUT_MS = 10_000;

export const prepareQwen: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'qwen');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  const settings = spec.env.HOME ? await readSettings(join(spec.env.HOME, '.qwen/settings.json')) : undefined;
  const { command, neverAsks } = withApprovalMode(given, textIn(objectIn(settings?.tools).approvalMode));

  const asks = await questionCallbackCommand(context, ({ tool_name: name, tool_input: input }) =>
    name === 'run_shell_command'
      ? exactQuestion('command', textIn(objectIn(input).command), {
          directory: context.ifOtherFolder(objectIn(input).directory),
        })
      : undefined,
  );
  // Belay's hooks go in a copy of the system defaults, which override no user setting. Hooks of all levels run.
  const defaults = await readSettings(systemDefaultsPath(spec));
  const hookFor = (line: string) => ({ hooks: [{ type: 'command', command: line, timeout: HOOK_TIMEOUT_MS }] });
  let hooks = appendToLists(defaults?.hooks, ['PermissionRequest'], hookFor(asks));
  const reportsTurns = isAgentTask(spec) && settings?.disableAllHooks !== true;
  if (reportsTurns)
    hooks = appendToLists(hooks, ['UserPromptSubmit', 'Stop'], hookFor(await turnCallbackCommand(context, qwenTurn)));
  // In Qwen's settings an `ask` rule outranks every `allow` rule.
  const permissions = lacksGrant(spec, 'command')
    ? appendToLists(defaults?.permissions, ['ask'], 'run_shell_command')
    : defaults?.permissions;
  const file = await context.privateFile('defaults.json', JSON.stringify({ ...defaults, hooks, permissions }));
  const trust = await worktreeTrustEnv(spec, context, {
    variable: 'QWEN_CODE_TRUSTED_FOLDERS_PATH',
    usualFile: join(spec.env.HOME ?? '/', '.qwen/trustedFolders.json'),
  });
  return {
    argv: command.argv,
    env: { ...spec.env, ...trust, QWEN_CODE_SYSTEM_DEFAULTS_PATH: file },
    warnings: neverAsks.map(neverAsksWarning),
    reportsTurns,
    hasChannel: true,
  };
};

/** Qwen sends `UserPromptSubmit` before every request to the model, and no `Stop` after one that fails. */
function qwenTurn({ hook_event_name: event, last_assistant_message: message }: JsonObject): TurnReport {
  return event === 'Stop' ? { message: textIn(message) } : 'unfinished';
}

function systemDefaultsPath({ env }: LaunchSpec): string {
  const folder = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const settings = env.QWEN_CODE_SYSTEM_SETTINGS_PATH ?? join(folder, 'settings.json');
  return env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ?? join(dirname(settings), 'system-defaults.json');
}
