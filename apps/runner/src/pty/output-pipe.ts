import { constants, openSync } from 'node:fs';
import { Socket, type OnReadOpts, type SocketConstructorOpts } from 'node:net';
import type { Notes } from '#platform/notes';
import type { Intake } from '../keeper/kept-output.js';
import { readAvailable } from './libc.js';
import { OutputBatcher, READ_BYTES_MAX } from './output-batcher.js';

/** The most that a pipe can be made to hold, so only a process that keeps printing can reach it. */
const DRAIN_BYTES_MAX = 1024 * 1024;

/** Every read is copied out at once, so all pipes share this. */
const scratch = Buffer.allocUnsafe(READ_BYTES_MAX);

/** The reading end of a named pipe. */
export class OutputPipe {
  private readonly fd: number;
  private readonly socket: Socket;
  private readonly batcher: OutputBatcher;
  private isHeld = false;

  /** It is not read until `goOn`. */
  constructor(
    path: string,
    private readonly data: (bytes: Buffer) => void,
    notes: Notes,
    private readonly intake: Intake | undefined,
  ) {
    this.batcher = new OutputBatcher(data);
    // Open for writing too, so that it does not end before its writer has come.
    this.fd = notes.take('pipe')?.[0] ?? openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
    notes.hold('pipe', [this.fd]);
    const callback = (count: number) => {
      this.deliver(count);
      return true;
    };
    // With `onread` the socket buffers nothing, so `close` can read past it without changing the order.
    const options: SocketConstructorOpts & { onread: OnReadOpts } = {
      fd: this.fd,
      writable: false,
      onread: { buffer: intake?.inbox ?? scratch, callback },
    };
    this.socket = new Socket(options).on('error', () => undefined).pause();
  }

  goOn(): void {
    const left = this.intake?.left();
    this.hold(this.isHeld);
    if (left?.length) this.data(left);
  }

  hold(held: boolean): void {
    this.isHeld = held;
    if (held) this.socket.pause();
    else this.socket.resume();
  }

  /** Hands on all that was written first, even while held. */
  close(): void {
    for (let total = 0; total < DRAIN_BYTES_MAX && !this.socket.destroyed;) {
      const count = readAvailable(this.fd, this.intake?.inbox ?? scratch);
      if (count === 0) break;
      total += count;
      this.deliver(count);
    }
    this.batcher.flush();
    this.socket.destroy();
  }

  private deliver(count: number): void {
    this.intake?.took(count, scratch);
    this.batcher.add(scratch.subarray(0, count));
  }
}
