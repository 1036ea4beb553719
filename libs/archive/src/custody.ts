import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import type { ChainEnd } from '#journal';
import type { DataFolder } from '#platform/data-folder';
import { describeError, ignoringErrors, parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';

// What is done with a run cannot be among its events: a pruned run has none, and its seal must stay its last.

export interface Exported {
  readonly action: 'exported';
  readonly runId: string;
  readonly by: string;
  /** The file that was written, or `http` for a download. */
  readonly to: string;
}

export interface BackedUp {
  readonly action: 'backed_up';
  readonly by: string;
  readonly to: string;
}

export interface Pruned {
  readonly action: 'pruned';
  readonly runId: string;
  readonly by: string;
  /** Its last event, against which an export can still be verified. */
  readonly head: ChainEnd;
}

export type CustodyEntry = (Exported | BackedUp | Pruned) & { readonly v: 1; readonly at: string };

/** Returns once the entry is on disk. Every line begins with its line break, so a torn one cannot swallow the next. */
export function noteCustody(data: DataFolder, entry: Exported | BackedUp | Pruned): void {
  const line = `\n${JSON.stringify({ v: 1, at: new Date().toISOString(), ...entry })}`;
  data.ensureExists();
  try {
    appendFileSync(data.custodyFile, line, { mode: 0o600, flush: true });
  } catch (error) {
    const cause = describeError(error);
    throw new Failure('data_unusable', `This cannot be recorded in ${data.custodyFile} (${cause}). Make it writable.`);
  }
}

/** Oldest first. */
export function custodyEntries({ custodyFile }: DataFolder): CustodyEntry[] {
  const lines = existsSync(custodyFile) ? readFileSync(custodyFile, 'utf8').split('\n') : [];
  return lines
    .map((line) => parseJson(line) as CustodyEntry | undefined)
    .filter((entry) => entry?.v === 1) as CustodyEntry[];
}

/** The name of the account that runs this command. A container may give it none. */
export function localUser(): string {
  return ignoringErrors(() => userInfo().username) ?? `uid ${process.getuid?.() ?? 'unknown'}`;
}
