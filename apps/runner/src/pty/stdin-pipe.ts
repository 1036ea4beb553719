import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { ignoringErrors } from '#platform/errors';

const OPEN_RETRY_MS = 5;
const REOPEN_MS = 100;

/** The writing end of a named pipe. Its reader is held in `open` until the first write, which may be empty. */
export class StdinPipe {
  /** Nothing more can be written: it was ended, or its reader has gone. */
  isClosed = false;
  private socket: Promise<Socket> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(private readonly path: string) {}

  /** Resolves once the pipe has taken all of it, or its reader has closed it. Call it for one write at a time. */
  async write(bytes: Uint8Array, isLast: boolean): Promise<void> {
    const socket = await (this.socket ??= this.open());
    await new Promise((resolve) => socket.write(bytes, resolve));
    if (isLast) socket.destroy();
  }

  dispose(): void {
    this.isClosed = this.isDisposed = true;
    clearInterval(this.timer);
    void this.socket?.then((socket) => socket.destroy());
  }

  private open(): Promise<Socket> {
    return new Promise((resolve) => {
      this.repeat(OPEN_RETRY_MS, (fd) => {
        clearInterval(this.timer);
        const socket = new Socket({ fd, readable: false });
        resolve(socket.on('error', () => undefined).on('close', () => this.closed()));
      });
    });
  }

  /** Unlike a shell's pipe, a named one that is opened anew, as `/dev/stdin`, waits for a writer to come by. */
  private closed(): void {
    this.isClosed = true;
    this.repeat(REOPEN_MS, closeSync);
  }

  /** Opening fails while the pipe has no reader. */
  private repeat(everyMs: number, opened: (fd: number) => void): void {
    if (this.isDisposed) return;
    this.timer = setInterval(() => {
      const fd = ignoringErrors(() => openSync(this.path, constants.O_WRONLY | constants.O_NONBLOCK));
      if (fd !== undefined) opened(fd);
    }, everyMs);
  }
}
