import type { LaunchSpec } from '#domain/launch';
import type { CommandLine } from '../common/command-line.js';
import { objectIn } from '../common/json.js';
import { hasShortFlag } from './arguments.js';
import { extensionIsAllowed, EXTENSION_PATTERN } from './extension.js';
import type { Settings } from './settings.js';

const OFF = /^(?:0|false|)$/i;

/**
 * Why Gemini would not run Belay's hooks, with the fix. Belay cannot override a setting for one launch, since Gemini
 * takes extra settings only from a file that root owns.
 */
export async function whyHooksAreOff(
  command: CommandLine,
  { env }: LaunchSpec,
  settings: Settings,
): Promise<string | undefined> {
  if (command.flag('--acp', '--experimental-acp'))
    return 'Gemini speaks the Agent Client Protocol here. Run it with --adapter acp.';
  const enabled = settings.get('hooksConfig.enabled');
  if (enabled && enabled.value !== true && enabled.value !== 'true')
    return `Gemini's hooks are turned off. Set hooksConfig.enabled to true in ${enabled.file}.`;
  const allowed = settings.get('security.allowedExtensions');
  if (allowed && !(await extensionIsAllowed(allowed.value, settings.folder)))
    return `security.allowedExtensions keeps out the extension that holds Belay's hooks. Add "${EXTENSION_PATTERN}" to that list in ${allowed.file}.`;
  const sandbox = env.SANDBOX ? undefined : sandboxCause(command, env, settings);
  return sandbox && `Belay's hooks cannot be reached from Gemini's own sandbox. Remove ${sandbox}.`;
}

function sandboxCause(command: CommandLine, env: LaunchSpec['env'], settings: Settings): string | undefined {
  const isDeclined = command.flag('--no-sandbox') ?? command.value('--sandbox', '-s') === 'false';
  if (!isDeclined && (command.flag('--sandbox') ?? hasShortFlag(command, 's'))) return '--sandbox';
  const variable = env.GEMINI_SANDBOX?.trim();
  if (variable) return OFF.test(variable) ? undefined : 'GEMINI_SANDBOX';
  const setting = isDeclined ? undefined : settings.get('tools.sandbox');
  const value = typeof setting?.value === 'object' ? objectIn(setting.value).enabled : setting?.value;
  const isOn = value === true || (typeof value === 'string' && !OFF.test(value));
  return setting && isOn ? `tools.sandbox from ${setting.file}` : undefined;
}
