import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import { parseObject, type JsonObject } from './json.js';
import type { AgentPlace } from './place.js';

/** A resumed conversation may be long, and only its end is of interest. */
const READ_BYTES_MAX = 4 * 1024 * 1024;
const FILES_MAX = 256;

/** Reads what an agent has added to its transcripts, which are files of JSON Lines. */
export class Transcripts {
  private readonly offsets = new Map<string, number>();

  /** With `marks`, a line that holds none of them is skipped unparsed. */
  constructor(
    private readonly place: AgentPlace,
    private readonly marks?: readonly string[],
  ) {}

  follow(path: unknown): void {
    if (typeof path === 'string' && !this.offsets.has(path) && this.offsets.size < FILES_MAX) this.offsets.set(path, 0);
  }

  /** The whole lines that are new since the last call. It does not wait, so that it can be called as the agent exits. */
  newRecords(): JsonObject[] {
    return [...this.offsets].flatMap(([path, offset]) => ignoringErrors(() => this.read(path, offset)) ?? []);
  }

  private read(path: string, offset: number): JsonObject[] {
    const { from, bytes } = readEnd(this.place, path, offset);
    const whole = bytes.lastIndexOf('\n') + 1;
    this.offsets.set(path, from + whole);
    return recordsIn(bytes.subarray(0, whole), this.marks);
  }
}

/** The records at the end of a transcript. None when it cannot be read. */
export function readTranscript(place: AgentPlace, path: unknown): JsonObject[] {
  return typeof path === 'string' ? (ignoringErrors(() => recordsIn(readEnd(place, path, 0).bytes)) ?? []) : [];
}

function readEnd(place: AgentPlace, path: string, offset: number): { from: number; bytes: Buffer } {
  // Opening a pipe would otherwise wait for ever.
  const file = place.readOwn(path, (own) => openSync(own, constants.O_RDONLY | constants.O_NONBLOCK));
  try {
    const { size } = fstatSync(file);
    const from = Math.max(offset, size - READ_BYTES_MAX);
    const bytes = Buffer.alloc(Math.max(size - from, 0));
    return { from, bytes: bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from)) };
  } finally {
    closeSync(file);
  }
}

function recordsIn(bytes: Buffer, marks?: readonly string[]): JsonObject[] {
  return bytes
    .toString()
    .split('\n')
    .filter((line) => marks?.some((mark) => line.includes(mark)) ?? true)
    .map(parseObject)
    .filter((record) => record !== undefined);
}
