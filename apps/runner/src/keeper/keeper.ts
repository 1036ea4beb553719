import { closeSync } from 'node:fs';
import { getSystemErrorName } from 'node:util';
import { familySync, GLIBC } from 'detect-libc';
import type { DataFolder } from '#platform/data-folder';
import type { Log } from '#platform/log';
import { Notes } from '#platform/notes';
import { HAS_PROC } from '#platform/system-support';
import { declare } from './libc.js';
import { Link, type LinkListener } from './link.js';
import { NoteFile } from './note-file.js';
import type { Child, Program } from './protocol.js';

const flock = declare('int flock(int, int)');
const LOCK_UN = 8;

export const canKeep = (): boolean =>
  process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch) && HAS_PROC && familySync() === GLIBC;

/** Takes the status that `waitpid` gave, or undefined if the keeper was lost and the child may live on. */
export type OnExit = (status: number | undefined) => void;

export interface KeeperOptions {
  readonly data: DataFolder;
  readonly runnerId: string;
  /** How long a keeper that is started here waits for a runner before it ends its agents. */
  readonly aloneMs: number;
  readonly log: Log;
}

/** The keeper process, as a runner uses it. One that dies is replaced when it is next needed. */
export class Keeper {
  private link: Link | undefined;
  /** What an earlier runner left, until this one takes it. */
  private left = new Map<string, number[]>();
  private readonly children = new Map<string, Child>();
  private readonly watchers = new Map<string, OnExit>();
  /** By run id. */
  private readonly noteFiles = new Map<string, number>();

  private constructor(private readonly options: KeeperOptions) {}

  /** The caller holds the runner's lock. */
  static async attach(options: KeeperOptions): Promise<Keeper> {
    const keeper = new Keeper(options);
    const found = await Link.toKeeperAt(options.data.keeperSocket(options.runnerId), keeper.listener);
    keeper.link = found?.link ?? keeper.ensureStarted();
    keeper.left = found?.held ?? keeper.left;
    // An exit may have been read together with the greeting.
    for (const child of found?.greeting.children ?? [])
      if (!keeper.children.has(child.name)) keeper.children.set(child.name, child);
    return keeper;
  }

  get pid(): number {
    return this.ensureStarted().pid;
  }

  /** The runs whose notes an earlier runner left. */
  get leftRunIds(): string[] {
    return [...this.left.keys()].filter((name) => !name.includes('/'));
  }

  notesOf(runId: string): Notes {
    const [left] = this.take(runId) ?? [];
    const close = () => {
      this.noteFiles.delete(runId);
      this.release(runId);
    };
    const file = new NoteFile(left, close, this.options.log);
    if (left === undefined) this.hold(runId, [file.fd]);
    this.noteFiles.set(runId, file.fd);
    return Notes.in({
      id: runId,
      read: () => file.read(),
      write: (changes, all) => file.write(changes, all),
      close: () => file.close(),
      hold: (key, fds) => this.hold(runId + key, fds),
      take: (key) => this.take(runId + key),
      release: (key) => this.release(runId + key),
    });
  }

  /** Returns the pid. The child is forgotten with what is held under its name. */
  spawn(name: string, program: Program): number {
    this.link?.request({ type: 'spawn', name, ...program });
    const pid = this.link?.reply();
    if (pid === undefined) throw new Error('The keeper, which starts the agents, does not answer. Launch it again.');
    if (pid < 0) throw new Error(`${program.file} or its interpreter cannot be run (${getSystemErrorName(pid)}).`);
    this.children.set(name, { name, pid });
    return pid;
  }

  child(name: string): Child | undefined {
    return this.children.get(name);
  }

  /** Calls back once, and at once if the child has ended. */
  watch(name: string, onExit: OnExit): void {
    const child = this.children.get(name);
    if (child && child.status === undefined) this.watchers.set(name, onExit);
    else onExit(child?.status);
  }

  /** Call once all runs are taken over. Lets go of the rest, after `end` has ended each process among it. */
  async dropUnclaimed(end: (pid: number) => Promise<unknown>): Promise<void> {
    const unwatched = [...this.children.values()].filter(({ name }) => this.left.has(name));
    await Promise.all(unwatched.filter(({ status }) => status === undefined).map(({ pid }) => end(pid)));
    for (const name of this.left.keys()) {
      for (const fd of this.take(name) ?? []) {
        // The keeper closes its copy only later, and would hold a lock until then.
        flock(fd, LOCK_UN);
        closeSync(fd);
      }
      this.release(name);
    }
  }

  /** The keeper then leaves, unless it holds something. */
  close(): void {
    this.link?.close();
  }

  /** Call before anything is held for a new process. */
  ensureStarted(): Link {
    if (this.link) return this.link;
    const { data, runnerId, aloneMs } = this.options;
    this.link = Link.toNewKeeper(data.keeperSocket(runnerId), aloneMs, this.listener);
    data.noteKeeper(runnerId, this.link.pid);
    for (const [runId, fd] of this.noteFiles) this.hold(runId, [fd]);
    return this.link;
  }

  private hold(name: string, fds: readonly number[]): void {
    this.link?.request({ type: 'hold', name, count: fds.length }, fds);
  }

  private take(name: string): number[] | undefined {
    const fds = this.left.get(name);
    this.left.delete(name);
    return fds;
  }

  private release(name: string): void {
    this.children.delete(name);
    this.link?.request({ type: 'release', name });
  }

  private readonly listener: LinkListener = {
    exited: ({ name, pid, status }) => {
      this.children.set(name, { name, pid, status });
      const onExit = this.watchers.get(name);
      this.watchers.delete(name);
      onExit?.(status);
    },
    lost: ({ pid }) => {
      this.options.log.error('The keeper has died or does not answer, so its agents are being ended', undefined, {
        pid,
      });
      const watchers = [...this.watchers.values()];
      this.link = undefined;
      this.watchers.clear();
      this.children.clear();
      for (const onExit of watchers) onExit(undefined);
    },
  };
}
