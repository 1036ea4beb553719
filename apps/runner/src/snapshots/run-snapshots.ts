import { type ChangedFile, type Patch, PATCH_BYTES_MAX, PATCH_FILES_MAX } from '#domain/changes/patch';
import { showFile } from '#domain/changes/show-file';
import { type Cancel, type Clock, sleep } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import { displayLine } from '#domain/redaction/display';
import type { Redactor } from '#domain/redaction/redactor';
import type { OfProcess } from '#domain/run/model/events';
import type { Fact } from '#domain/run/model/facts';
import type { SnapshotMoment, StoredPatch } from '#domain/run/model/snapshot';
import { describeError } from '#platform/errors';
import type { Notes } from '#platform/notes';
import type { AgentProcess, ProcessListener, Spawn } from '../ports/agent-process.js';
import type { TreeState, Visit, WorkingTree, WorkingTrees } from '../ports/working-trees.js';

/** An agent that does not call back at a turn's end has ended it once it has been idle for this long. */
const IDLE_FOR_MS = 1000;
/** Each patch holds all changes so far. Once a run has stored this much, its turns get no snapshot. */
const STORED_CHARS_MAX = 64 * 2 ** 20;
/** Other work gets a turn after this much has been redacted. */
const CHARS_AT_ONCE = 64 * 1024;
const CHANGED_PATHS_MAX = 100;
const TEXT_CHARS = 500;

/** What snapshots need of their run. */
interface SnapshotRun {
  readonly id: string;
  readonly report: (fact: Fact) => void;
  readonly notes: Notes;
  /** One patch holds what all of them wrote, so it hides the secrets of each. */
  readonly sessions: readonly { readonly secrets: { readonly redactor: Redactor } }[];
}

/** One repository that the run works in. */
interface Followed {
  readonly root: string;
  readonly tree: WorkingTree;
  /** For the next runner: how the tree was opened, its `base`, and the state at the start of each live process. */
  readonly notes: Notes;
  base: TreeState | undefined;
  latest?: { readonly key: string; readonly patch: StoredPatch | null };
  /** Snapshots are reported in the order in which they were asked for. */
  reporting: Promise<unknown>;
}

/** Snapshots the repositories that one run works in, and reports what has changed in each. */
export class RunSnapshots {
  private readonly byRoot = new Map<string, Followed>();
  private storedChars = 0;

  constructor(
    private readonly run: SnapshotRun,
    private readonly trees: WorkingTrees,
    private readonly clock: Clock,
  ) {
    const noted = run.notes.at('trees');
    for (const key of noted.names) {
      const opened = noted.at(key).get<{ spec: LaunchSpec; root: string }>('opened');
      if (opened) this.follow(opened.spec, opened.root);
    }
  }

  /** Makes a process start only after its first snapshot, and its exit count only after its last. */
  around(spawn: Spawn, visitor: OfProcess): Spawn {
    return (spec, listener) => {
      const root = (spec.keepsChanges ?? spec.recordingBytesMax !== 0) ? this.trees.rootOf(spec) : undefined;
      return root === undefined
        ? spawn(spec, listener)
        : this.spawnIn(this.follow(spec, root), visitor, spec, listener, spawn);
    };
  }

  close(): void {
    for (const { tree } of this.byRoot.values()) tree.release();
    this.byRoot.clear();
  }

  private follow(spec: LaunchSpec, root: string): Followed {
    const key = `${Boolean(spec.sandbox)} ${root}`;
    const known = this.byRoot.get(key);
    if (known) return known;
    const notes = this.run.notes.at('trees').at(key);
    notes.once('opened', () => ({ spec, root }));
    const followed = {
      root,
      tree: this.trees.open(spec, root),
      notes,
      base: notes.get<TreeState>('base'),
      reporting: Promise.resolve(),
    };
    this.byRoot.set(key, followed);
    return followed;
  }

  private async spawnIn(
    followed: Followed,
    visitor: OfProcess,
    spec: LaunchSpec,
    listener: ProcessListener,
    spawn: Spawn,
  ): Promise<AgentProcess> {
    const visit = followed.tree.visit({ runId: this.run.id, agentId: visitor.agentId });
    const take = (moment: SnapshotMoment, start?: TreeState) => this.take(followed, visitor, visit, moment, start);
    const name = `${visitor.process} ${visitor.agentId}`;
    // A process that an earlier runner started has had its first snapshot.
    const noted = followed.notes.get<{ start?: TreeState }>(name);
    const first = (noted ? Promise.resolve(noted.start) : take('start')).then((start) => {
      followed.notes.set(name, { start });
      return start;
    });
    const leave = () => visit.end().then(() => followed.notes.set(name, undefined));

    let hasWorked = false;
    let cancelIdle: Cancel | undefined;
    let ending: Promise<void> | undefined;
    const turnEnded = () => {
      cancelIdle?.();
      hasWorked = false;
      if (!ending && this.storedChars < STORED_CHARS_MAX) void take('turn');
    };
    const process = await spawn(spec, {
      ...listener,
      mayStart: first,
      activity: (activity) => {
        listener.activity(activity);
        cancelIdle?.();
        hasWorked ||= activity === 'working';
        if (activity === 'idle' && hasWorked) cancelIdle = this.clock.after(IDLE_FOR_MS, turnEnded);
      },
      turnEnded: (message) => {
        listener.turnEnded(message);
        turnEnded();
      },
      exited: (...exit) => {
        cancelIdle?.();
        ending = first
          .then((start) => take('end', start))
          .then(leave)
          .then(() => listener.exited(...exit));
      },
    }).catch(async (error: unknown) => {
      await first.then(leave);
      throw error;
    });
    const stop = process.stop.bind(process);
    return Object.assign(process, { stop: () => stop().finally(() => ending) });
  }

  /** Never rejects, since a snapshot must not stop an agent. */
  private take(
    followed: Followed,
    { agentId, process }: OfProcess,
    visit: Visit,
    moment: SnapshotMoment,
    start: TreeState | undefined,
  ): Promise<TreeState | undefined> {
    const of = { agentId, process };
    const { root } = followed;
    const report = async ([, taken]: [unknown, PromiseSettledResult<Awaited<ReturnType<Visit['snapshot']>>>]) => {
      const redactor = this.run.sessions
        .map(({ secrets }) => secrets.redactor)
        .reduce((all, each) => all.with(...each.knownSecrets()));
      const shown = (text: string) => displayLine(redactor.redact(text), TEXT_CHARS);
      try {
        if (taken.status === 'rejected') throw taken.reason;
        const { state, sharedWith } = taken.value;
        const isBase = followed.base === undefined;
        const patch = await this.patchUpTo(state, followed, redactor);
        const files = start && (await followed.tree.changes(start, state));
        const paths = files?.slice(0, CHANGED_PATHS_MAX).map(({ path }) => shown(path)) ?? [];
        const changed = files && { count: files.length, paths };
        const snapshot = { moment, root, tree: state.tree, isBase, patch, changed, sharedWith };
        followed.notes.set('base', followed.base);
        this.run.report({ type: 'SnapshotTaken', ...of, snapshot });
        return state;
      } catch (error) {
        this.run.report({ type: 'SnapshotFailed', ...of, moment, root, message: shown(describeError(error)) });
        return undefined;
      }
    };
    const reported = Promise.allSettled([followed.reporting, visit.snapshot()]).then(report);
    followed.reporting = reported;
    return reported;
  }

  private async patchUpTo(state: TreeState, followed: Followed, redactor: Redactor): Promise<StoredPatch | null> {
    if (followed.latest?.key === state.key) return followed.latest.patch;
    const files = await followed.tree.changes((followed.base ??= state), state);
    let patch = null;
    if (files.length > 0) {
      const text = JSON.stringify(await this.redacted(files, redactor));
      patch = { sha256: await this.trees.savePatch(this.run.id, text), files: files.length };
      this.storedChars += text.length;
    }
    followed.latest = { key: state.key, patch };
    return patch;
  }

  private async redacted(all: readonly ChangedFile[], redactor: Redactor): Promise<Patch> {
    const files: ChangedFile[] = [];
    let [room, sincePause] = [PATCH_BYTES_MAX, 0];
    for (const file of all.slice(0, PATCH_FILES_MAX)) {
      const bytes = Buffer.byteLength(file.patch);
      files.push(showFile(bytes <= room ? file : { ...file, patch: '', leftOut: 'patch_full' }, redactor));
      if (bytes <= room) room -= bytes;
      if ((sincePause += bytes + file.path.length) < CHARS_AT_ONCE) continue;
      await sleep(this.clock, 0);
      sincePause = 0;
    }
    return { version: 1, files, unlisted: all.length - files.length };
  }
}
