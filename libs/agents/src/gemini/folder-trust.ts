import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import type { LaunchContext } from '../common/launch.js';
import { readSettings, type JsonObject } from '../common/json.js';

const TRUSTING: readonly unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT'];

/**
 * Gemini CLI and Qwen Code do not know a worktree for the checkout that it is of. If the user's list trusts the task's
 * folder in the checkout, this gives the variable that leads to a private copy, which trusts it in the worktree too.
 */
export async function worktreeTrustEnv(
  { cwd, env, task }: LaunchSpec,
  context: LaunchContext,
  { variable, usualFile }: { variable: string; usualFile: string },
): Promise<LaunchSpec['env']> {
  if (!task?.origin) return {};
  const rules = await readSettings(env[variable] ?? usualFile);
  if (!rules || !TRUSTING.includes(await levelOf(task.origin, rules))) return {};
  // What the user has said of the worktree's own place stands.
  if ((await levelOf(cwd, rules)) !== undefined) return {};
  const copy = JSON.stringify({ ...rules, [await real(cwd)]: 'TRUST_FOLDER' });
  return { [variable]: await context.privateFile('trustedFolders.json', copy) };
}

/** Of the rules that cover a folder the longest counts. */
async function levelOf(folder: string, rules: JsonObject): Promise<unknown> {
  const place = await real(folder);
  const longestFirst = Object.entries(rules).sort(([one], [other]) => other.length - one.length);
  for (const [path, level] of longestFirst.filter(([each]) => isAbsolute(each))) {
    if (isInside(await real(level === 'TRUST_PARENT' ? dirname(path) : path), place)) return level;
  }
  return undefined;
}

function real(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}
