import { dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { UNNAMED, withoutChannel, type PrepareLaunch } from './channel.js';
import { CommandLine } from './command-line.js';
import { asking } from './gemini.js';
import { listeningHook } from './hook-command.js';
import { listIn, objectIn, readObject, textIn } from './json.js';
import { requested } from './requested.js';

const HOOK_TIMEOUT_MS = 10_000;

export const prepareQwen: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'qwen');
  if (!given) return withoutChannel(spec, [], UNNAMED);
  const settings = spec.env.HOME ? await readObject(join(spec.env.HOME, '.qwen/settings.json')) : undefined;
  const { command, warnings } = asking(given, textIn(objectIn(settings?.tools).approvalMode));

  const hook = await listeningHook(context, ({ tool_name: name, tool_input: input }) =>
    name === 'run_shell_command' ? requested('command', textIn(objectIn(input).command)) : undefined,
  );
  // The system's defaults rank below all that the user sets, and hooks from every level add up.
  const defaults = await readObject(systemDefaultsPath(spec));
  const hooks = objectIn(defaults?.hooks);
  const ours = { hooks: [{ type: 'command', command: hook, timeout: HOOK_TIMEOUT_MS }] };
  const PermissionRequest = [...listIn(hooks.PermissionRequest), ours];
  const file = await context.privateFile(
    'defaults.json',
    JSON.stringify({ ...defaults, hooks: { ...hooks, PermissionRequest } }),
  );
  return {
    argv: command.argv,
    env: { ...spec.env, QWEN_CODE_SYSTEM_DEFAULTS_PATH: file },
    warnings,
    reports: ['command'],
  };
};

function systemDefaultsPath({ env }: LaunchSpec): string {
  const folder = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const settings = env.QWEN_CODE_SYSTEM_SETTINGS_PATH ?? join(folder, 'settings.json');
  return env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ?? join(dirname(settings), 'system-defaults.json');
}
