import { fstatSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StdinMessage } from '#contracts/api/socket';
import type { StdinTaken } from '#contracts/messages/runner';
import { Refusal } from '#domain/refusals';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';

/** Input that is ready this soon is in the agent's pipe when it starts, since some agents wait only briefly for it. */
const FIRST_PIECE_MS = 50;
const RETRY_MS = 200;
const RETRY_FOR_MS = 30_000;

type Send = (message: StdinMessage) => void;
type Reply = StdinTaken | Refusal | 'reconnected';

/** Whether our stdin can hold anything for an agent. A terminal is the user's, and is not read. */
export function isStdinPiped(): boolean {
  const stdin = fstatSync(0);
  return !process.stdin.isTTY && !(stdin.isCharacterDevice() && stdin.rdev === statSync('/dev/null').rdev);
}

/** Sends a stream to an agent's stdin, a piece at a time. The runner knows a piece by its offset, so any may be repeated. */
export class StdinSender {
  private offset = 0;
  private isClosed = false;
  private onReply: ((reply: Reply) => void) | undefined;

  constructor(private readonly source: Readable) {}

  /** Rejects if it cannot be read or delivered. The agent then gets no end of file, and so never takes a part for all. */
  async run(send: Send): Promise<void> {
    const pieces = this.source[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
    const read = () =>
      pieces.next().catch((error: unknown) => {
        throw new Failure('stdin_failed', `The agent's stdin cannot be read (${describeError(error)}).`);
      });
    let next = read();
    // The agent starts with the first piece, so a pipe that stays silent gets an empty one.
    if (!(await Promise.race([next, sleep(FIRST_PIECE_MS)]))) {
      next.catch(() => undefined);
      await this.deliver(send, Buffer.alloc(0), false);
    }
    while (!this.isClosed) {
      const { value } = await next;
      await this.deliver(send, value ?? Buffer.alloc(0), value === undefined);
      if (value === undefined) return;
      next = read();
      next.catch(() => undefined);
    }
  }

  connected(): void {
    this.replied('reconnected');
  }

  replied(reply: Reply): void {
    this.onReply?.(reply);
  }

  stop(): void {
    this.isClosed = true;
  }

  private async deliver(send: Send, bytes: Buffer, end: boolean): Promise<void> {
    const message = { type: 'stdin', offset: this.offset, base64: bytes.toString('base64'), end } as const;
    this.offset += bytes.length;
    for (let refusedAt: number | undefined; !this.isClosed;) {
      const reply = await new Promise<Reply>((resolve) => {
        this.onReply = resolve;
        send(message);
      });
      if (reply === 'reconnected') continue;
      if (reply instanceof Refusal) {
        if (Date.now() - (refusedAt ??= Date.now()) > RETRY_FOR_MS)
          throw new Failure('stdin_failed', `The agent's stdin cannot be delivered. ${reply.message}`);
        await sleep(RETRY_MS);
        continue;
      }
      refusedAt = undefined;
      this.isClosed ||= reply.closed;
      if (!end && reply.offset === this.offset) return;
    }
  }
}
