import type { ChangedFile } from '#domain/changes/patch';
import type { LaunchSpec } from '#domain/launch';
import type { AgentOfRun } from '#domain/run/model/snapshot';

/** A working tree at one moment, as plain data. */
export interface TreeState {
  /** Git's hash of it. */
  readonly tree: string;
  /** Equal for two states between which nothing changed, even in what the tree leaves out. */
  readonly key: string;
}

/** A process's time in a working tree. */
export interface Visit {
  /** The tree as it is at some moment after this call. Rejects with the cause. */
  snapshot(): Promise<{ readonly state: TreeState; readonly sharedWith: readonly AgentOfRun[] }>;
  /** Never rejects. */
  end(): Promise<void>;
}

/** Its states can be compared until it is released, by this runner or by one that takes over its runs. */
export interface WorkingTree {
  visit(agent: AgentOfRun): Visit;
  /** The files that differ, unredacted. `to` is from this runner. */
  changes(from: TreeState, to: TreeState): Promise<readonly ChangedFile[]>;
  release(): void;
}

/** The git repositories on the runner's disk, and the patches that are kept of them. */
export interface WorkingTrees {
  /** The top of the repository that this launch works in, if there is one that it can see. */
  rootOf(spec: LaunchSpec): string | undefined;
  /** Call it for a launch that has a root. */
  open(spec: LaunchSpec, root: string): WorkingTree;
  /** Resolves to the patch's hash, once it is on disk. */
  savePatch(runId: string, text: string): Promise<string>;
}
