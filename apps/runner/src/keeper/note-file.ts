import { closeSync, fstatSync, writeSync } from 'node:fs';
import { parseJson } from '#platform/errors';
import type { Log } from '#platform/log';
import type { NoteChange } from '#platform/notes';
import { free, newMemoryFile, readBetween, writeAt } from './memory-file.js';

const HEADER_BYTES = 8;
/** Outdated notes may take this much, or as much as the present ones, before those are written afresh. */
const SLACK_BYTES = 64 * 1024;

/**
 * One run's notes, in memory. The header says where they start, and each flush adds a line. Every line begins with its
 * line break, so one that a kill has torn swallows no other.
 */
export class NoteFile {
  readonly fd: number;
  private start = HEADER_BYTES;
  private end: number;
  private wholeBytes = 0;
  private isClosed = false;

  constructor(
    left: number | undefined,
    private readonly closed: () => void,
    private readonly log: Log,
  ) {
    this.fd = left ?? newMemoryFile();
    this.start = readBetween(this.fd, 0, HEADER_BYTES).readDoubleLE() || HEADER_BYTES;
    this.end = Math.max(fstatSync(this.fd).size, HEADER_BYTES);
  }

  read(): NoteChange[] {
    const lines = readBetween(this.fd, this.start, this.end).toString().split('\n');
    return lines.flatMap((line) => (line && (parseJson(line) as NoteChange[] | undefined)) || []);
  }

  write(changes: readonly NoteChange[], all: () => NoteChange[]): void {
    if (this.isClosed) return;
    try {
      this.add(changes);
      if (this.end - this.start > 2 * this.wholeBytes + SLACK_BYTES) this.startAfresh(all());
    } catch (error) {
      // Notes that lack a change could make the next runner do a thing twice.
      this.log.error("A run's notes cannot be kept, so its agents will not outlive this runner", error);
      this.close();
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.closed();
    closeSync(this.fd);
  }

  private add(changes: readonly NoteChange[]): void {
    const line = `\n${JSON.stringify(changes)}`;
    const count = writeSync(this.fd, line, this.end);
    if (count < Buffer.byteLength(line)) throw new Error('Only a part could be written.');
    this.end += count;
  }

  private startAfresh(all: readonly NoteChange[]): void {
    const { end: start } = this;
    this.add(all);
    writeAt(this.fd, Buffer.from(Float64Array.of(start).buffer), 0);
    free(this.fd, HEADER_BYTES, start);
    [this.start, this.wholeBytes] = [start, this.end - start];
  }
}
