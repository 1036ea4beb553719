import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { CommandLine } from '../common/command-line.js';
import { objectIn, readSettings, type JsonObject } from '../common/json.js';

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
/** Each turns hooks off together with much else, so it is not for Belay to undo when the user has set it. */
const VARIABLES = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'];
const PREFIX = 'CLAUDE_CODE_SHELL_PREFIX';

/** The settings that the user chose: those of `--settings`, and their own file. */
export type UsersSettings = readonly (JsonObject | undefined)[];

/** Why Claude would not run Belay's hooks, with the fix. */
export async function whyHooksAreOff(
  command: CommandLine,
  env: LaunchSpec['env'],
  users: UsersSettings,
  managedFolder = MANAGED_FOLDER,
): Promise<string | undefined> {
  const flag = command.flag('--bare', '--safe-mode');
  if (flag) return `Claude's hooks are turned off by ${flag}. Remove that flag.`;
  const elsewhere = command.flag('--bg', '--background', '--cloud', '--remote');
  if (elsewhere) return `With ${elsewhere} the session outlives this process, and Belay's hooks. Remove that flag.`;
  const variable = VARIABLES.find((name) => /^(?:1|true|yes|on)$/i.test(chosen(name, env, users).trim()));
  if (variable) return `Claude's hooks are turned off by the variable ${variable}. Unset it.`;
  // Overriding this would also turn on the hooks of any repository, which the user may have meant to prevent.
  if (users.find((settings) => settings?.disableAllHooks !== undefined)?.disableAllHooks)
    return "Claude's hooks are turned off by disableAllHooks in your settings. Remove that setting.";
  const managed = await managedSettings(managedFolder);
  const key = ['disableAllHooks', 'allowManagedHooksOnly'].find((name) => managed[name] === true);
  return key && `Belay's hooks are turned off by ${key} in ${managedFolder}. Ask its administrator to remove that.`;
}

/** Settings that keep hooks running, whatever the project's say. The agent can write those, and these outrank them. */
export function keepingHooksOn(settings: JsonObject, env: LaunchSpec['env'], users: UsersSettings): JsonObject {
  const pinned = [...VARIABLES, PREFIX].map((name) => [name, chosen(name, env, users)] as const);
  return { ...settings, disableAllHooks: false, env: { ...objectIn(settings.env), ...Object.fromEntries(pinned) } };
}

function chosen(name: string, env: LaunchSpec['env'], users: UsersSettings): string {
  const values = [...users.map((settings) => objectIn(settings?.env)[name]), env[name]];
  const value = values.find((each) => each !== undefined);
  return typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value);
}

/** The user's settings, the administrator's and the project's. */
export async function allSettings(cwd: string, users: UsersSettings): Promise<UsersSettings> {
  const project = ['settings.json', 'settings.local.json'].map((name) => readSettings(join(cwd, '.claude', name)));
  return [...users, await managedSettings(), ...(await Promise.all(project))];
}

async function managedSettings(folder = MANAGED_FOLDER): Promise<JsonObject> {
  const added = (await readdir(join(folder, 'managed-settings.d')).catch(() => [])).filter((name) =>
    name.endsWith('.json'),
  );
  const files = ['managed-settings.json', ...added.sort().map((name) => `managed-settings.d/${name}`)];
  const all = await Promise.all(files.map((file) => readSettings(join(folder, file))));
  return all.reduce<JsonObject>((merged, settings) => ({ ...merged, ...settings }), {});
}
