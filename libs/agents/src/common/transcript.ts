import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import { parseObject, type JsonObject } from './json.js';

/** A resumed conversation may be long, and only its end is of interest. */
const READ_BYTES_MAX = 4 * 1024 * 1024;
const FILES_MAX = 256;

/** Reads what an agent has added to its transcripts, which are files of JSON Lines. */
export class Transcripts {
  private readonly offsets = new Map<string, number>();

  follow(path: unknown): void {
    if (typeof path === 'string' && !this.offsets.has(path) && this.offsets.size < FILES_MAX) this.offsets.set(path, 0);
  }

  /** The whole lines that are new since the last call. It does not wait, so that it can be called as the agent exits. */
  newRecords(): JsonObject[] {
    return [...this.offsets].flatMap(([path, offset]) => ignoringErrors(() => this.read(path, offset)) ?? []);
  }

  private read(path: string, offset: number): JsonObject[] {
    // Opening a pipe would otherwise wait for ever.
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const { size } = fstatSync(file);
      const from = Math.max(offset, size - READ_BYTES_MAX);
      const bytes = Buffer.alloc(Math.max(size - from, 0));
      const whole = bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from)).lastIndexOf('\n') + 1;
      this.offsets.set(path, from + whole);
      return bytes
        .toString('utf8', 0, whole)
        .split('\n')
        .map(parseObject)
        .filter((record) => record !== undefined);
    } finally {
      closeSync(file);
    }
  }
}
