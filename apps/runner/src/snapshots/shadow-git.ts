import { execFile } from 'node:child_process';
import { constants } from 'node:fs';
import { mkdir, open, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { gitPath } from '#platform/git-path';
import type { GitWalls } from '../sandbox/git-walls.js';
import type { Repository } from '../sandbox/repository.js';
import { gitFailure, gitSettings } from '../workspaces/git.js';

const TIMEOUT_MS = 15_000;
/** The exit code of `timeout`. */
const TIMED_OUT = 124;
export const OUTPUT_BYTES_MAX = 32 * 2 ** 20;
const COPIED_BYTES_MAX = 512 * 2 ** 20;
/** The settings that say how files are read. None of them names a program. */
const KEPT = [
  'core.autocrlf',
  'core.eol',
  'core.filemode',
  'core.ignorecase',
  'core.symlinks',
  'extensions.objectformat',
];
/** The folder is thrown away, so nothing in it is worth syncing or packing tightly. */
const OWN = [
  'repositoryformatversion = 1',
  'fsync = none',
  'compression = 1',
  'safecrlf = false',
  'splitIndex = false',
];

/**
 * Runs a shell script of git commands at the top of the working tree. Each fork of the runner holds up its thread, so
 * commands that go together share one. The output has a character for each byte, since paths and files need not be UTF-8.
 */
export type ShadowGit = (script: string, options?: { input?: string; mayBeCut?: boolean }) => Promise<string>;

export type Confine = (repository: Repository, gitFolder: string) => Promise<GitWalls>;

/**
 * Makes a git folder of Belay's own for a working tree, and returns what runs git in it. It begins with a copy of the
 * user's index and borrows their objects, but has none of their hooks, filters or other settings, and writes only to itself.
 */
export async function shadowGit(
  repository: Repository,
  folder: string,
  confine: Confine | undefined,
): Promise<ShadowGit> {
  await Promise.all(['objects/info', 'refs', 'info'].map((name) => mkdir(join(folder, name), { recursive: true })));
  // An earlier runner may have left the folder, whose objects are still needed.
  await Promise.all(['index', 'index.lock'].map((name) => rm(join(folder, name), { force: true })));
  await Promise.all([
    writeFile(join(folder, 'HEAD'), 'ref: refs/heads/none\n'),
    writeFile(join(folder, 'objects/info/alternates'), `${join(repository.commonDir, 'objects')}\n`),
    copyIndex(repository.gitDir, folder),
    copySettings(repository, folder, confine !== undefined),
  ]);
  const walls = await confine?.(repository, folder);
  const env = {
    ...{ PATH: gitPath(), LC_ALL: 'C', GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    ...{ GIT_DIR: walls?.gitFolder ?? folder, GIT_WORK_TREE: repository.top },
  };
  const options = { env, cwd: '/', encoding: 'latin1', maxBuffer: OUTPUT_BYTES_MAX } as const;
  return (script, { input = '', mayBeCut = false } = {}) =>
    new Promise((resolve, reject) => {
      // Unlike Node's own limit, `timeout` ends the script's children too.
      const argv = ['timeout', `${TIMEOUT_MS / 1000}`, 'sh', '-ec', `cd "$GIT_WORK_TREE"\n${script}`];
      const [program = '', ...rest] = walls?.command(argv) ?? argv;
      const child = execFile(program, rest, options, (error, stdout, stderr) => {
        if (!error || (mayBeCut && error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) resolve(stdout);
        else reject(gitFailure(Object.assign(error, { stderr, killed: error.code === TIMED_OUT }), TIMEOUT_MS));
      });
      child.stdin?.on('error', () => undefined).end(input, 'latin1');
    });
}

async function copyIndex(gitDir: string, folder: string): Promise<void> {
  for (const name of (await readdir(gitDir)).filter((each) => /^(?:index|sharedindex\.\w+)$/.test(each))) {
    const file = await readPlainFile(join(gitDir, name), constants.O_NOFOLLOW);
    if (!file) continue;
    await writeFile(join(folder, name), file.bytes);
    // Git trusts the index only for files that are older than it.
    await utimes(join(folder, name), file.seconds, file.seconds);
  }
}

async function copySettings({ top, commonDir }: Repository, folder: string, isConfined: boolean): Promise<void> {
  const all = await gitSettings(top);
  const kept = all.filter(({ key, value }) => KEPT.includes(key) && /^\w+$/.test(value));
  const lines = kept.map(({ key, value }) => `[${key.replace('.', ']\n')} = ${value}`);
  await writeFile(join(folder, 'config'), ['[core]', ...OWN, ...lines, ''].join('\n'));

  // A confined agent may have written a repository's settings, and must not have a file outside read by naming it.
  const named = all.findLast(({ key, isOwn }) => key === 'core.excludesfile' && !(isOwn && isConfined))?.value;
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const excludes = await Promise.all([
    readPlainFile(resolve(top, named?.replace(/^~(?=\/)/, homedir()) ?? usual), 0),
    readPlainFile(join(commonDir, 'info/exclude'), isConfined ? constants.O_NOFOLLOW : 0),
  ]);
  await writeFile(
    join(folder, 'info/exclude'),
    excludes.flatMap((file) => (file ? [file.bytes, '\n'] : [])),
  );
}

/** Undefined if there is no such file, or something else in its place, such as a pipe that would never end. */
export async function readPlainFile(
  path: string,
  flags: number,
): Promise<{ bytes: Buffer; seconds: number } | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | flags).catch(() => undefined);
  try {
    const stats = await file?.stat();
    if (!file || !stats?.isFile() || stats.size > COPIED_BYTES_MAX) return undefined;
    return { bytes: await file.readFile(), seconds: stats.mtimeMs / 1000 };
  } finally {
    await file?.close();
  }
}
