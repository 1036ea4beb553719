import { closeSync, constants, fchownSync, fstatSync, futimesSync, lstatSync, openSync, readdirSync } from 'node:fs';
import { readFileSync, renameSync, rmSync, watch, writeFileSync, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoringErrors } from '#platform/errors';
import { Notes } from '#platform/notes';

const GATHER_MS = 2;
const RETRY_MS = 50;
const LAST_TRIES = 40;
const FILE_BYTES_MAX = 256 * 1024 * 1024;
/** Git cannot do without these, so their removal is not passed on. */
const LASTING = ['HEAD', 'index', 'packed-refs'];
/** With any other HEAD, git would pass over the folder and might take the workspace itself for a repository. */
const VALID_HEAD = /^(?:ref: refs\/\S+|[\da-f]{40}|[\da-f]{64})\n?$/;

/** Changes whenever the file does. Undefined if no plain file is there. */
function versionOf(path: string): string | undefined {
  const stats = ignoringErrors(() => lstatSync(path, { bigint: true, throwIfNoEntry: false }));
  return stats?.isFile() ? `${stats.ino} ${stats.mtimeNs} ${stats.size}` : undefined;
}

type Versions = Readonly<Record<'outer' | 'inner', string | undefined>>;

/**
 * Keeps a copy of the files at the top of a git folder. To commit, git must make files there, and an agent that could
 * would also make a `commondir` or replace `config`. So the sandbox gets the copy, and only `returned` names go back.
 */
export class GitMirror {
  private known = new Map<string, Versions>();
  private notes = Notes.NONE;
  private watchers: FSWatcher[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly outer: string,
    readonly inner: string,
    readonly returned: RegExp | null,
  ) {}

  /** The notes tell the next runner which side of each file has changed since it was last copied. */
  start(notes = Notes.NONE): void {
    [this.notes, this.known] = [notes, new Map(notes.values<Versions>())];
    this.watchers = [this.outer, this.inner].map((folder) =>
      watch(folder, () => this.syncIn(GATHER_MS)).on('error', () => undefined),
    );
    if (this.sync().length > 0) this.syncIn(RETRY_MS);
  }

  /** Call once nothing runs inside. Resolves to the names whose changes are lost. */
  async finish(): Promise<string[]> {
    this.stop();
    for (let tries = 0; tries < LAST_TRIES && this.sync().length > 0; tries++) await sleep(RETRY_MS);
    const [outer, inner] = [this.outer, this.inner].map((folder) =>
      ignoringErrors(() => read(join(folder, 'config')).bytes.toString()),
    );
    const unfinished = ['rebase-merge', 'rebase-apply'].filter(
      (name) => ignoringErrors(() => readdirSync(join(this.inner, name)).length) ?? false,
    );
    return [...this.sync(), ...(outer === inner ? [] : ['config']), ...unfinished];
  }

  stop(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private note(name: string, versions: Versions): void {
    this.known.set(name, versions);
    this.notes.set(name, versions);
  }

  private syncIn(ms: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.sync().length > 0) this.syncIn(RETRY_MS);
    }, ms);
  }

  /** Returns the names that should have gone back and could not, as while git outside holds their lock. */
  private sync(): string[] {
    const list = (folder: string) => ignoringErrors(() => readdirSync(folder)) ?? [];
    const isReturned = (name: string) => this.returned?.test(name) ?? false;
    const names = new Set([...list(this.outer), ...list(this.inner).filter(isReturned), ...this.known.keys()]);
    return [...names].filter((name) => {
      if (name.endsWith('.lock')) return false;
      const [outer, inner] = [versionOf(join(this.outer, name)), versionOf(join(this.inner, name))];
      const last = this.known.get(name);
      // Outside, `git status` rewrites the index without changing it. But refs that were packed there exist nowhere else.
      const goesOut = isReturned(name) && inner !== last?.inner && (outer === last?.outer || name !== 'packed-refs');
      if (goesOut) {
        const copied = ignoringErrors(() => ({ outer: copy(name, this.inner, this.outer) }));
        if (copied) this.note(name, { ...copied, inner });
        return !copied;
      }
      if (outer === last?.outer) return false;
      const copied = ignoringErrors(() => ({ inner: copy(name, this.outer, this.inner) }));
      if (copied) this.note(name, { ...copied, outer });
      return false;
    });
  }
}

/** Copies under git's own lock, and follows no link at either end. Returns the version that `to` then has. */
function copy(name: string, from: string, to: string): string | undefined {
  const [target, lock] = [join(to, name), join(to, `${name}.lock`)];
  const file = versionOf(join(from, name)) === undefined ? undefined : read(join(from, name));
  if (!file && !LASTING.includes(name)) rmSync(target, { force: true });
  if (!file || (name === 'HEAD' && !VALID_HEAD.test(file.bytes.toString()))) return versionOf(target);
  const fd = openSync(lock, 'wx', 0o666);
  try {
    writeFileSync(fd, file.bytes);
    // Git trusts the index only for files that are older than it.
    futimesSync(fd, file.seconds, file.seconds);
    const { uid, gid } = lstatSync(to);
    if (process.getuid?.() === 0) fchownSync(fd, uid, gid);
    const version = versionOf(lock);
    renameSync(lock, target);
    return version;
  } catch (error) {
    rmSync(lock, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

function read(path: string): { bytes: Buffer; seconds: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || stats.size > FILE_BYTES_MAX) throw new Error(`${path} is not a file of git's.`);
    return { bytes: readFileSync(fd), seconds: stats.mtimeMs / 1000 };
  } finally {
    closeSync(fd);
  }
}
