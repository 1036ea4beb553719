import type { AuditEntry } from '#domain/projections/audit/entry';

export interface Issue {
  /** The line of a file, or for Belay's journal the event's `seq`. */
  readonly line: number;
  readonly file?: string;
  readonly run_id?: string;
  readonly entry_id?: string;
  readonly message: string;
}

export interface Verified {
  readonly total_lines: number;
  readonly total_runs: number;
  readonly valid_lines: number;
  /** What could not be checked, though nothing is known to be wrong with it. */
  readonly notes: readonly string[];
}

/** Where entries come from: Belay's journal, or Relayer's files. */
export interface Source {
  /** A file's path, or a store's URL without its password. */
  readonly path: string;
  /** Whether entries of different runs come in the order that they were written. */
  readonly inOrder: boolean;
  /** A few hundred at a time. What cannot be read is reported and skipped. It is `harmless` if no action can have followed from it. */
  entries(report: (issue: Issue, harmless?: boolean) => void): AsyncIterable<readonly AuditEntry[]>;
  verify(report: (issue: Issue) => void): Promise<Verified>;
  close?(): Promise<void>;
}

export function describeIssue({ file, run_id: runId, line, message }: Issue): string {
  return `${file === undefined ? `run ${runId}, event ${line}` : `${file}:${line}`}: ${message}`;
}
