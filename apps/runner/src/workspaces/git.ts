import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { gitPath } from '#platform/git-path';

const TIMEOUT_MS = 25_000;

/** Turns off the repository's git hooks and file monitor, which are programs that nobody has approved. */
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false'];
/** Root works on the repositories of the user whom it runs confined agents as. */
const AS_ROOT = process.getuid?.() === 0 ? ['safe.directory=*'] : [];

/** Runs git and resolves to its output, or rejects with the first line of its error. No program that the repository names is run. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  return run(cwd, args[0] === 'rev-parse' ? [] : await withoutOwnFilters(cwd), args);
}

export interface GitOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly input?: string;
  /** Of the input and the output. With `latin1`, a file's name that is not UTF-8 passes through whole. */
  readonly encoding?: 'utf8' | 'latin1';
  /** A command that git is run through. */
  readonly wrapper?: readonly string[];
}

export async function gitWith(cwd: string, options: GitOptions, ...args: string[]): Promise<string> {
  return run(cwd, await withoutOwnFilters(cwd), args, options);
}

export function gitPathOf(folder: string, ...which: string[]): Promise<string> {
  return git(folder, 'rev-parse', '--path-format=absolute', ...which);
}

/** The changed files, a line each. Git would look into a nested repository under that one's own settings. */
export function gitStatus(cwd: string, ...flags: string[]): Promise<string> {
  return git(cwd, 'status', '--porcelain', '--ignore-submodules=dirty', ...flags);
}

/** All that is set for a folder, the weakest first. `isOwn` is true of what its repository sets. */
export async function gitSettings(cwd: string): Promise<{ key: string; value: string; isOwn: boolean }[]> {
  const all = await run(cwd, [], ['config', '--list', '--show-scope', '-z']);
  return Array.from(all.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g), ([, scope, key = '', value = 'true']) => ({
    key,
    value,
    isOwn: scope === 'local' || scope === 'worktree',
  }));
}

/** Filters from the user's own config, as for Git LFS, still apply. */
async function withoutOwnFilters(cwd: string): Promise<string[]> {
  const keys = await run(cwd, [], ['config', '--list', '--show-scope', '--name-only', '-z']);
  const names = Array.from(
    keys.matchAll(/(?:^|\0)(?:local|worktree)\0filter\.([^\0]*)\.\w+(?=\0)/g),
    ([, name = '']) => name,
  );
  if (names.some((name) => name.includes('=')))
    throw new Error('one of its filters has a "=" in its name, and cannot be turned off');
  return [...new Set(names)].flatMap((name) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`),
  );
}

async function run(
  cwd: string,
  settings: readonly string[],
  args: readonly string[],
  { env: more, input = '', encoding = 'utf8', wrapper = [] }: GitOptions = {},
): Promise<string> {
  const { HOME, XDG_CONFIG_HOME } = process.env;
  // A partial clone would fetch what it lacks, with a program that its config may name.
  const offline = { GIT_ALLOW_PROTOCOL: 'none', GIT_TERMINAL_PROMPT: '0' };
  const env = { PATH: gitPath(), HOME, XDG_CONFIG_HOME, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', ...offline };
  const flags = [...SETTINGS, ...AS_ROOT, ...settings].flatMap((setting) => ['-c', setting]);
  try {
    const options = { env: { ...env, ...more }, encoding, timeout: TIMEOUT_MS, maxBuffer: 2 ** 24 };
    const [program = '', ...argv] = [...wrapper, 'git', '-C', cwd, ...flags, ...args];
    const running = promisify(execFile)(program, argv, options);
    // Git's exit says what went wrong if it stops reading.
    running.child.stdin?.on('error', () => undefined).end(input, encoding);
    return (await running).stdout.replace(/\n$/, '');
  } catch (cause) {
    throw gitFailure(cause, TIMEOUT_MS);
  }
}

export function gitFailure(cause: unknown, timeoutMs: number): Error {
  const { code, killed, stderr } = cause as { code?: unknown; killed?: boolean; stderr?: string };
  let why = killed ? `git did not finish within ${timeoutMs / 1000} s` : stderr?.trim().split('\n')[0];
  if (code === 'ENOENT') why = 'git is not installed';
  return new Error(why?.replace(/^fatal: /, '') || 'git failed', { cause });
}
