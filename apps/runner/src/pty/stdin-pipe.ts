import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { errorCode, ignoringErrors } from '#platform/errors';
import type { Notes } from '#platform/notes';
import { isWritable } from './libc.js';

/** How soon a pipe that is full, or has no reader yet, is tried again. */
const RETRY_MS = { first: 1, most: 20 };
const REOPEN_MS = 100;

interface Piece {
  readonly base64: string;
  readonly isLast: boolean;
}

/**
 * The writing end of a named pipe. Its reader is held in `open` until the first write, which may be empty. Each write is
 * counted in the notes, which a socket would not allow, so that the next runner goes on at the very byte.
 */
export class StdinPipe {
  /** Nothing more can be written: it was ended, or its reader has gone. */
  isClosed = false;
  /** The rest of a write that an earlier runner began. */
  readonly resumed: Promise<void> | undefined;
  private fd: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private written: (() => void) | undefined;

  constructor(
    private readonly path: string,
    private readonly notes: Notes,
  ) {
    if (notes.get('isWriting')) throw new Error('The last runner died while writing to its stdin, which may be cut.');
    this.fd = notes.take('pipe')?.[0];
    const piece = notes.get<Piece>('piece');
    if (notes.get('isClosed')) this.close();
    else if (piece) this.resumed = this.send(Buffer.from(piece.base64, 'base64'), notes.get('sent') ?? 0, piece.isLast);
  }

  /** Resolves once the pipe has taken all of it, or its reader has closed it. Call it for one write at a time. */
  write(bytes: Buffer, isLast: boolean): Promise<void> {
    if (this.isClosed) return Promise.resolve();
    if (this.notes.areKept) this.notes.set('piece', { base64: bytes.toString('base64'), isLast } satisfies Piece);
    this.notes.set('sent', 0);
    return this.send(bytes, 0, isLast);
  }

  dispose(): void {
    this.close();
    clearInterval(this.timer);
  }

  private send(bytes: Buffer, from: number, isLast: boolean): Promise<void> {
    const attempt = (before: number, waitMs: number) => {
      const count = this.fd === undefined || isWritable(this.fd) ? this.writeSome(bytes.subarray(before)) : undefined;
      const sent = before + (count ?? 0);
      this.notes.set('sent', sent);
      if (this.isClosed) return;
      if (count === undefined || sent < bytes.length) {
        const nextMs = count ? RETRY_MS.first : Math.min(2 * waitMs, RETRY_MS.most);
        this.timer = setTimeout(() => attempt(sent, nextMs), nextMs);
      } else if (isLast) this.close();
      else this.settle();
    };
    return new Promise((resolve) => {
      this.written = resolve;
      attempt(from, RETRY_MS.first);
    });
  }

  /** Undefined if the pipe is not ready. */
  private writeSome(bytes: Buffer): number | undefined {
    this.notes.set('isWriting', true);
    this.notes.flush();
    this.notes.set('isWriting', undefined);
    try {
      if (this.fd === undefined) this.notes.hold('pipe', [(this.fd = this.open())]);
      return writeSync(this.fd, bytes);
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN' && errorCode(error) !== 'ENXIO') this.close();
      return undefined;
    }
  }

  private settle(): void {
    this.notes.set('piece', undefined);
    this.written?.();
  }

  private close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.notes.set('isClosed', true);
    this.settle();
    this.notes.release('pipe');
    if (this.fd !== undefined) closeSync(this.fd);
    clearTimeout(this.timer);
    // Unlike a shell's pipe, a named one that is opened anew, as `/dev/stdin`, waits for a writer to come by.
    this.timer = setInterval(() => ignoringErrors(() => closeSync(this.open())), REOPEN_MS);
  }

  /** Fails while the pipe has no reader. */
  private open(): number {
    return openSync(this.path, constants.O_WRONLY | constants.O_NONBLOCK);
  }
}
