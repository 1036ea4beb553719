export const SNAPSHOT_MOMENTS = ['start', 'turn', 'end'] as const;
export type SnapshotMoment = (typeof SNAPSHOT_MOMENTS)[number];

export interface AgentOfRun {
  readonly runId: string;
  readonly agentId: string;
}

/** A patch in the runner's files, which is named by its hash. */
export interface StoredPatch {
  readonly sha256: string;
  readonly files: number;
}

export interface SnapshotPlace {
  readonly moment: SnapshotMoment;
  /** The top of the repository's working tree. */
  readonly root: string;
}

export interface Snapshot extends SnapshotPlace {
  /** Git's hash of the working tree, with its untracked files. */
  readonly tree: string;
  /** The run's later patches of this root begin here. */
  readonly isBase: boolean;
  /** What has changed since the base. Null if nothing has. */
  readonly patch: StoredPatch | null;
  /** At a process's end: the files that have changed since its start, and the first of their paths. */
  readonly changed?: { readonly count: number; readonly paths: readonly string[] } | undefined;
  /** The first of the other agents that have run in this root since the process started. */
  readonly sharedWith: readonly AgentOfRun[];
}

export interface FailedSnapshot extends SnapshotPlace {
  readonly message: string;
}

export function failedSnapshotInWords({ moment, root, message }: FailedSnapshot): string {
  const when = { start: "at the agent's start", turn: 'after a turn', end: "at the agent's end" }[moment];
  return `No snapshot of ${root} could be taken ${when}: ${message}.`;
}
