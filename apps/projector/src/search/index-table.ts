import type { Projection } from '#domain/projections/projection';
import type { Connection } from '#journal/sqlite/connection';

/** A read model in the index. Its rows go with their run, by `run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE`. */
export interface IndexTable {
  /** Any change to this text rebuilds the index. So raise a version in a comment there when only the rows change. */
  readonly schema: string;
  /** Makes a writer for one run. It is handed all the run's events from the first. */
  writer(): TableWriter;
}

export interface TableWriter extends Projection<unknown> {
  /** Stores what has changed since the event `savedSeq`. Another process may have stored what came before, and may
   * even be ahead of this writer, which then stores nothing. */
  save(db: Connection, run: number, savedSeq: number): void;
}
