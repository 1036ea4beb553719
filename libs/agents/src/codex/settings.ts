import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { CommandLine } from '../common/command-line.js';
import { readText } from '../common/json.js';
import { settingsOf } from './arguments.js';

export const NEVER_ASK_FLAGS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo', '--approve-for-me'];
const MANAGED_FILES = ['/etc/codex/requirements.toml', '/etc/codex/managed_config.toml'];
const HOOKS_OFF = /^[^#\n]*?\b(allow_managed_hooks_only\s*=\s*true|(?:codex_)?hooks\s*=\s*false)/m;

/** The flag or setting with which Codex acts without asking. */
export async function neverAsksCause(command: CommandLine, { env }: LaunchSpec): Promise<string | undefined> {
  const flag = command.flag(...NEVER_ASK_FLAGS);
  if (flag) return flag;
  const home = env.CODEX_HOME ?? (env.HOME && join(env.HOME, '.codex'));
  const file = (home && (await readText(join(home, 'config.toml')))) ?? '';
  // Only the keys before the first table are the top-level ones.
  const lines = [...(file.split(/^\s*\[/m)[0] ?? '').split('\n'), ...settingsOf(command)];
  const setting = (key: string) =>
    lines.map((line) => new RegExp(String.raw`^\s*${key}\s*=\s*["']?([\w-]+)`).exec(line)?.[1]).findLast(Boolean);
  if ((command.value('-a', '--ask-for-approval') ?? setting('approval_policy')) === 'never')
    return 'the approval policy never';
  const sandbox = command.value('-s', '--sandbox') ?? setting('sandbox_mode');
  return sandbox === 'danger-full-access' ? 'the sandbox mode danger-full-access' : undefined;
}

/** The cause and the fix, if an administrator's file turns Belay's hooks off. No flag outranks those files. */
export async function hooksOffByAdministrator(files = MANAGED_FILES): Promise<string | undefined> {
  for (const file of files) {
    const setting = HOOKS_OFF.exec((await readText(file)) ?? '')?.[1];
    if (setting)
      return `Belay's hooks are turned off by "${setting}" in ${file}. Ask its administrator to remove that.`;
  }
  return undefined;
}
