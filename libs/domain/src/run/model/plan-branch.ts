/** The counts are null for a binary file. */
export interface FileChange {
  readonly path: string;
  readonly added: number | null;
  readonly removed: number | null;
}

/** A branch with a plan's work, and how it differs from the commit that the plan started from. */
export interface PlanBranch {
  readonly name: string;
  readonly commit: string;
  readonly files: number;
  readonly added: number;
  readonly removed: number;
  /** The first few files, with their paths redacted. */
  readonly changes: readonly FileChange[];
}

/** With neither a branch nor a problem, the plan has changed nothing. */
export interface CommitResult {
  readonly branch: PlanBranch | null;
  readonly problem: string | null;
}

/** What the runner needs to commit a worktree's files. */
export interface CommitRequest {
  readonly checkout: string;
  readonly tree: string;
  readonly base: string;
  /** The first that is free is taken. */
  readonly names: readonly string[];
  readonly message: string;
}
