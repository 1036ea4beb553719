import { writeSync } from 'node:fs';
import type { AmountWritten } from '#terminal';
import { LINE_BYTES_MAX, terminalMode, type TerminalMode } from './libc.js';

/** The kernel does not say when a full terminal has room again. */
const RETRY_MS = 4;
/** An agent that floods its terminal with queries and reads no reply must not fill the runner's memory. */
export const QUEUED_WRITES_MAX = 1024;
export const QUEUED_BYTES_MAX = 4 * 1024 * 1024;

interface Write {
  readonly bytes: Buffer;
  readonly expiresAt: number;
  readonly resolve: (amountWritten: AmountWritten) => void;
  sent: number;
  expiry?: NodeJS.Timeout;
}

/** The unfinished line in canonical mode. Erased characters still count, which errs towards refusing a write. */
interface OpenLine {
  readonly length: number;
  /** The last key was the literal-next key, so the next cannot end the line. */
  readonly literal: boolean;
}

const NO_LINE: OpenLine = { length: 0, literal: false };

/** Writes to a terminal one after another, each with a deadline, and reports how much of each was written. */
export class InputQueue {
  private readonly queue: Write[] = [];
  private queuedBytes = 0;
  private retry: NodeJS.Timeout | undefined;
  private line: OpenLine;
  private closed = false;

  /** A terminal that `wasWrittenTo` by another process may hold the start of a line, and the kernel does not say. */
  constructor(
    private readonly master: number,
    wasWrittenTo = false,
  ) {
    this.line = wasWrittenTo ? { ...NO_LINE, length: 1 } : NO_LINE;
  }

  write(keys: Uint8Array | string, deadlineMs: number): Promise<AmountWritten> {
    const bytes = Buffer.from(keys);
    const full = this.queue.length >= QUEUED_WRITES_MAX || this.queuedBytes + bytes.length > QUEUED_BYTES_MAX;
    if (this.closed || full) return Promise.resolve('none');

    return new Promise((resolve) => {
      const write: Write = { bytes, expiresAt: performance.now() + deadlineMs, resolve, sent: 0 };
      if (this.queue.length === 0 && this.attempt(write) === 'over') {
        resolve(amountWritten(write));
        return;
      }
      write.expiry = setTimeout(() => this.settle(write), deadlineMs);
      this.queue.push(write);
      this.queuedBytes += bytes.length;
      this.retry ??= setTimeout(() => this.flush(), RETRY_MS);
    });
  }

  /** Whether the kernel may hold the start of a line, which no reader can see yet. */
  get hasOpenLine(): boolean {
    return this.line.length > 0;
  }

  /** Call when the kernel's queue was emptied. */
  discarded(): void {
    this.line = NO_LINE;
  }

  /** Must come before the descriptor is closed, since the next terminal reuses its number. */
  close(): void {
    this.closed = true;
    clearTimeout(this.retry);
    for (const write of [...this.queue]) this.settle(write);
  }

  private flush(): void {
    this.retry = undefined;
    for (const write of [...this.queue]) {
      // After a stall of the event loop, this timer can fire before an expiry that is overdue.
      if (performance.now() < write.expiresAt && this.attempt(write) === 'blocked') {
        this.retry = setTimeout(() => this.flush(), RETRY_MS);
        return;
      }
      this.settle(write);
    }
  }

  private attempt(write: Write): 'over' | 'blocked' {
    const rest = write.bytes.subarray(write.sent);
    const mode = terminalMode(this.master);
    if (mode === undefined || lineAfter(this.line, rest, mode) === undefined) return 'over';
    try {
      const count = writeSync(this.master, rest);
      write.sent += count;
      this.line = lineAfter(this.line, rest.subarray(0, count), mode) ?? NO_LINE;
      return count === rest.length ? 'over' : 'blocked';
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      return code === 'EAGAIN' || code === 'EINTR' ? 'blocked' : 'over';
    }
  }

  private settle(write: Write): void {
    clearTimeout(write.expiry);
    this.queue.splice(this.queue.indexOf(write), 1);
    this.queuedBytes -= write.bytes.length;
    write.resolve(amountWritten(write));
  }
}

function amountWritten({ bytes, sent }: Write): AmountWritten {
  if (sent === bytes.length) return 'all';
  return sent === 0 ? 'none' : 'some';
}

/** The open line after these keys. Undefined if it would be too long: the kernel drops the rest and reports success. */
function lineAfter(line: OpenLine, keys: Buffer, mode: TerminalMode): OpenLine | undefined {
  if (!mode.canonical) return NO_LINE;
  let { length, literal } = line;
  for (const key of keys) {
    length = !literal && mode.lineEnds.includes(key) ? 0 : length + 1;
    literal = !literal && key === mode.literalNext;
    if (length > LINE_BYTES_MAX) return undefined;
  }
  return { length, literal };
}
