import { closeSync, ftruncateSync } from 'node:fs';
import type { Notes } from '#platform/notes';
import { free, mapped, newMemoryFile, PAGE_BYTES, readBetween, writeAt } from './memory-file.js';

/** What the kernel is read into, with the most that one read takes. */
const INBOX_BYTES = { terminal: 4096, stdoutPipe: 64 * 1024, stderrPipe: 64 * 1024 };
export type Source = keyof typeof INBOX_BYTES;
const SOURCES = Object.keys(INBOX_BYTES) as Source[];

/** A later runner finds each log by its place in this list. */
const LOGS = ['terminal', 'shown', 'stdoutPipe', 'stderrPipe', 'stdout', 'stderr', 'lines'] as const;
export type LogName = (typeof LOGS)[number];

const HEADER_BYTES = 64;
const MAPPED_BYTES = 34 * PAGE_BYTES;
const LOG_BYTES = 2 ** 42;
const NO_BYTES = Buffer.alloc(Math.max(...Object.values(INBOX_BYTES)));

/** In one log: the first byte that is kept, the first that is not yet handled, and the end. */
type Place = readonly [start: number, handled: number, end: number];

/** Where one descriptor is read into. */
export interface Intake {
  readonly inbox: Buffer;
  /** Call after each read. Moves the bytes to the start of `into`. */
  took(count: number, into: Buffer): void;
  /** What an earlier runner had read and not handled. */
  left(): Buffer;
}

/**
 * A process's recent output at each stage of its handling, in memory that the keeper holds. The kernel reads straight
 * into that memory, so there is no moment at which only the runner has a byte.
 */
export class KeptOutput {
  private readonly memory: ArrayBuffer;
  /** For each source twice its log's end, plus one while its inbox holds what the log has already. */
  private readonly header: Float64Array;
  private places: Partial<Record<LogName, Place>>;
  private isOver = false;

  private constructor(
    private readonly fd: number,
    readonly notes: Notes,
  ) {
    this.memory = mapped(fd, MAPPED_BYTES);
    this.header = new Float64Array(this.memory, 0, SOURCES.length);
    this.places = { ...notes.get('places') };
  }

  /** Throws if the system has no room for it. */
  static create(notes: Notes): KeptOutput {
    const fd = newMemoryFile();
    try {
      ftruncateSync(fd, MAPPED_BYTES);
      const output = new KeptOutput(fd, notes);
      notes.hold('memory', [fd]);
      return output;
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Undefined if the earlier runner could not keep it all. */
  static left(notes: Notes): KeptOutput | undefined {
    const [fd] = notes.take('memory') ?? [];
    return fd === undefined ? undefined : new KeptOutput(fd, notes);
  }

  intake(source: Source): Intake {
    const slot = SOURCES.indexOf(source);
    const offset = SOURCES.slice(0, slot).reduce((sum, each) => sum + INBOX_BYTES[each], HEADER_BYTES);
    const inbox = Buffer.from(this.memory, offset, INBOX_BYTES[source]);
    const log = (count: number) => {
      this.append(source, inbox.subarray(0, count));
      const state = 2 * this.endOf(source);
      this.header[slot] = state + 1;
      inbox.fill(0, 0, count);
      this.header[slot] = state;
    };
    const state = this.header[slot] ?? 0;
    const [start, handled] = this.placeOf(source);
    this.places[source] = [start, handled, Math.floor(state / 2)];
    // An inbox is all zeros between reads, so what it holds now was read just as a runner died.
    const unlogged = readBetween(this.fd, offset, offset + inbox.length);
    if (state % 2 === 1) inbox.fill(0);
    log(state % 2 === 1 || isZeros(unlogged) ? 0 : unlogged.findLastIndex((byte) => byte !== 0) + 1);
    return {
      inbox,
      took: (count, into) => {
        inbox.copy(into, 0, 0, count);
        log(count);
      },
      left: () => this.unhandled(source),
    };
  }

  endOf(log: LogName): number {
    return this.placeOf(log)[2];
  }

  /** Notes in one step that `count` more bytes of one log are handled, and have given these bytes of another. */
  pass(from: LogName, count: number, to: LogName, bytes: Uint8Array): void {
    const [start, handled, end] = this.placeOf(from);
    this.places[from] = [start, handled + count, end];
    this.append(to, bytes);
    this.notes.set('places', { ...this.places });
  }

  unhandled(log: LogName): Buffer {
    return this.since(log, this.placeOf(log)[1]).bytes;
  }

  /** As much as is kept of what was handled. */
  handled(log: LogName) {
    return this.since(log, 0, this.placeOf(log)[1]);
  }

  /** As much as is kept from this offset on. */
  since(log: LogName, from = 0, end = this.endOf(log)): { readonly offset: number; readonly bytes: Buffer } {
    const [start] = this.placeOf(log);
    const offset = this.isOver ? end : Math.min(Math.max(start, from), end);
    return {
      offset,
      bytes: offset < end ? readBetween(this.fd, baseOf(log) + offset, baseOf(log) + end) : Buffer.alloc(0),
    };
  }

  /** Frees each log up to its offset here, and by default all that is handled. */
  trim(keepFrom: Partial<Record<LogName, number | undefined>>): void {
    const logs = LOGS.filter((log) => this.places[log]);
    for (const log of logs) {
      const [start, handled, end] = this.placeOf(log);
      this.places[log] = [
        Math.max(start, Math.min(keepFrom[log] ?? handled, log === 'shown' ? end : handled)),
        handled,
        end,
      ];
    }
    this.notes.set('places', { ...this.places });
    this.notes.flush();
    for (const log of this.isOver ? [] : logs) free(this.fd, baseOf(log), baseOf(log) + this.placeOf(log)[0]);
  }

  close(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.notes.clear();
    closeSync(this.fd);
  }

  private append(log: LogName, bytes: Uint8Array): void {
    const [start, handled, end] = this.placeOf(log);
    this.places[log] = [start, handled, end + bytes.length];
    if (this.isOver) return;
    try {
      writeAt(this.fd, bytes, baseOf(log) + end);
    } catch {
      this.close();
    }
  }

  private placeOf(log: LogName): Place {
    return this.places[log] ?? [0, 0, 0];
  }
}

const baseOf = (log: LogName) => MAPPED_BYTES + LOGS.indexOf(log) * LOG_BYTES;
const isZeros = (bytes: Buffer) => bytes.equals(NO_BYTES.subarray(0, bytes.length));
