import { closeSync, lstatSync, openSync, readlinkSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import type { HookResult } from '#domain/run/model/hook';
import { ignoringErrors } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import type { HookLaunch, IsolatedHookLaunch } from '../ports/runner-ports.js';
import { projectOf } from '../workspaces/project.js';
import { real } from '../sandbox/mounts.js';
import { repositoryAround } from '../sandbox/repository.js';
import { notStarted, runHookProcess } from './hook-process.js';

/** Interpreters load code from their working folder, so that is one which no agent writes to. */
const FOLDER = '/';
/** Many others, such as BASH_ENV, NODE_OPTIONS and PYTHONPATH, can name code in a workspace. */
const KEPT_VARIABLES = ['HOME', 'USER', 'LOGNAME', 'LANG', 'LC_ALL', 'TZ'];
const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';
const LINKS_MAX = 40;
const SHEBANG_BYTES_MAX = 256;

type Environment = HookLaunch['env'];

/** Runs a hook apart from the agents' files and variables. Never rejects. */
export async function runIsolatedHook(hook: IsolatedHookLaunch, runnerEnv: Environment): Promise<HookResult> {
  try {
    const { argv, workspaces, timeoutMs, payload, inBackground } = hook;
    return await runHookProcess({ ...isolate(argv, workspaces, runnerEnv), timeoutMs, payload }, { inBackground });
  } catch (error) {
    return notStarted(error);
  }
}

/** How to launch a hook's command. Throws, with the fix, if its program is missing or an agent could change it. */
export function isolate(
  [program = '', ...args]: readonly string[],
  workspaces: readonly string[],
  runnerEnv: Environment,
): Pick<HookLaunch, 'argv' | 'cwd' | 'env'> {
  const roots = [...new Set(workspaces)].flatMap((folder) => rootsOf(folder, runnerEnv.HOME));
  const rootOver = (path: string) => {
    const steps = stepsTo(path);
    return roots.find((root) => steps.some((step) => step !== root && isInside(root, step)) || steps.at(-1) === root);
  };
  const folders = (runnerEnv.PATH ?? '').split(':').filter((folder) => isAbsolute(folder) && !rootOver(folder));
  const kept = Object.entries(runnerEnv).filter(([name]) => KEPT_VARIABLES.includes(name));
  const env = { ...Object.fromEntries(kept), PATH: folders.join(':') || DEFAULT_PATH };

  const file = findProgram(program, FOLDER, env, "runner's PATH, outside the workspace");
  const named = args.map((arg) => arg.replace(/^[\w-]+=/, '')).filter((arg) => isAbsolute(arg) && isFile(arg));
  for (const path of [file, ...named]) {
    const root = rootOver(path);
    if (root !== undefined)
      throw new Error(
        `An agent that works in ${root} could change ${path}. Move that file elsewhere, or start the agent in another folder.`,
      );
  }
  checkInterpreter(file);
  return { argv: [file, ...args], cwd: FOLDER, env };
}

/** The system reports a missing interpreter as if the script itself were missing. */
function checkInterpreter(file: string): void {
  const start = Buffer.alloc(SHEBANG_BYTES_MAX);
  ignoringErrors(() => {
    const fd = openSync(file, 'r');
    try {
      readSync(fd, start);
    } finally {
      closeSync(fd);
    }
  });
  const interpreter = /^#![ \t]*(\/[^ \t\n\0]*)/.exec(start.toString())?.[1];
  if (interpreter === undefined || isFile(interpreter)) return;
  throw new Error(
    interpreter.endsWith('\r')
      ? `${file} has Windows line endings, so its first line names no program. Save it with LF endings.`
      : `${file} is a script for ${interpreter}, which was not found. Install that, or change the script's first line.`,
  );
}

/** The folder, its checkout and that one's main checkout. A repository of dotfiles around it is not its project. */
function rootsOf(given: string, home = homedir()): string[] {
  const folder = real(given);
  if (folder === undefined) return [];
  const projects = [repositoryAround(folder)?.top ?? folder, projectOf(folder, '').root];
  return [folder, ...projects.filter((root) => !isInside(root, real(home) ?? home))];
}

/** Every place that the system passes on its way to a path, since whoever can replace one link chooses the file. */
function stepsTo(path: string): string[] {
  const steps = ['/'];
  const names = path.split('/');
  let [at, links] = ['/', 0];
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(at, name);
    steps.push(next);
    if (!ignoringErrors(() => lstatSync(next))?.isSymbolicLink() || ++links > LINKS_MAX) at = next;
    else {
      const target = readlinkSync(next);
      names.unshift(...target.split('/'));
      if (isAbsolute(target)) at = '/';
    }
  }
  return steps;
}

const isFile = (path: string) => ignoringErrors(() => statSync(path))?.isFile() ?? false;
