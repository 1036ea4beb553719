import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import type { LaunchContext } from '../common/launch.js';
import type { JsonObject } from '../common/json.js';

const TRUSTING: readonly unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT'];

/**
 * Gemini CLI and Qwen Code treat a worktree as an unknown folder. If the user trusts the task's folder in the checkout,
 * this returns a variable that points to a private copy of the trust list, with the folder in the worktree added.
 */
export async function worktreeTrustEnv(
  { cwd, env, task }: LaunchSpec,
  context: LaunchContext,
  { variable, usualFile }: { variable: string; usualFile: string },
): Promise<LaunchSpec['env']> {
  if (!task?.origin) return {};
  const rules = await context.place.readToCopy(env[variable] ?? usualFile);
  if (!rules || !TRUSTING.includes(await levelOf(task.origin, rules))) return {};
  // A rule of the user's that covers the worktree itself is never overridden.
  if ((await levelOf(cwd, rules)) !== undefined) return {};
  const copy = JSON.stringify({ ...rules, [await real(cwd)]: 'TRUST_FOLDER' });
  return { [variable]: await context.privateFile('trustedFolders.json', copy) };
}

/** Of the rules that cover a folder, the one with the longest path applies. */
async function levelOf(folder: string, rules: JsonObject): Promise<unknown> {
  const place = await real(folder);
  const longestFirst = Object.entries(rules).sort(([one], [other]) => other.length - one.length);
  for (const [path, level] of longestFirst.filter(([each]) => isAbsolute(each))) {
    if (isInside(await real(level === 'TRUST_PARENT' ? dirname(path) : path), place)) return level;
  }
  return undefined;
}

/** A path that does not exist is compared as it is written. */
function real(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}
