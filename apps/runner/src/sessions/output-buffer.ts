import type { Output, OutputRequest } from '#contracts/messages/runner';
import type { Cancel, Clock } from '#domain/clock';
import type { TerminalSize } from '#domain/launch';
import { UnreadDrawings } from './unread-drawings.js';

const KEPT_BYTES = 1024 * 1024;
const REPLY_BYTES = 256 * 1024;
const FOLLOWER_LAG_BYTES = 512 * 1024;
const WAIT_MS = 2000;
/** How long a reader counts as present after its last read. Long enough for a gateway to restart. */
export const READER_LEASE_MS = 15_000;

export interface OutputSource {
  drawing(): string;
  size(): TerminalSize;
  holdOutput(held: boolean): void;
}

/** An agent's recent output, kept only while someone watches. Viewers read by offset, so that they can resume. */
export class OutputBuffer {
  private chunks: Uint8Array[] = [];
  private start = 0;
  private end = 0;
  private exit: Output['exit'] = null;
  /** The terminal that launched the run. It must lose no output, so it alone can hold the agent back. */
  private follower: { offset: number; readAt: number } | null;
  private readAt = -Infinity;
  private held = false;
  private cancelLeaseCheck: Cancel | undefined;
  private readonly waiting = new Set<() => void>();
  private readonly drawings: UnreadDrawings;

  constructor(
    private readonly clock: Clock,
    private readonly source: OutputSource,
    followed: boolean,
    private readonly keptBytes = KEPT_BYTES,
  ) {
    this.drawings = new UnreadDrawings(clock);
    this.follower = followed ? { offset: 0, readAt: clock.now() } : null;
    if (followed) this.renew();
  }

  get isWatched(): boolean {
    return this.cancelLeaseCheck !== undefined;
  }

  endsAt(offset: number | null): boolean {
    return offset === this.end;
  }

  get endOffset(): number {
    return this.end;
  }

  /** From where a follower may yet ask for output. */
  get neededFrom(): number {
    return this.follower ? this.start : this.end;
  }

  /** Goes on from where an earlier runner's was, with the last of its output. */
  resume(offset: number, bytes: Uint8Array): void {
    this.start = this.end = offset;
    if (this.follower) this.follower.offset = offset;
    this.append(bytes);
  }

  append(bytes: Uint8Array): void {
    this.end += bytes.length;
    if (this.isWatched) this.chunks.push(bytes);
    else this.start = this.end;
    this.trim();
    this.wakeReaders();
  }

  processStarted(): void {
    this.exit = null;
    this.held = false;
  }

  processEnded(exit: NonNullable<Output['exit']>): void {
    this.exit = exit;
    this.wakeReaders();
  }

  async read({ from, follower, knownExit, renewOnly, more }: OutputRequest): Promise<Output> {
    this.renew();
    if (follower) this.follower = { offset: from ?? this.end, readAt: this.clock.now() };
    this.trim();
    if (renewOnly)
      return { base64: '', offset: from ?? this.end, redrawn: false, size: this.source.size(), exit: null };
    const piece = more && this.drawings.piece(more);
    if (piece) return piece;
    if (from === this.end && (this.exit?.process ?? 0) <= knownExit) await this.nextChange();
    const redrawn = from === null || from < this.start || from > this.end;
    const bytes = redrawn ? Buffer.from(this.source.drawing()) : this.bytesFrom(from);
    const offset = redrawn ? this.end : from + bytes.length;
    const exit = offset === this.end ? this.exit : null;
    const output = { base64: bytes.toString('base64'), offset, redrawn, size: this.source.size(), exit };
    return redrawn ? this.drawings.firstPiece(output) : output;
  }

  close(): void {
    this.cancelLeaseCheck?.();
    this.cancelLeaseCheck = undefined;
    this.chunks = [];
    this.drawings.clear();
    this.start = this.end;
    this.wakeReaders();
  }

  private bytesFrom(from: number): Buffer {
    let offset = this.end;
    const first = this.chunks.findLastIndex((chunk) => (offset -= chunk.length) <= from);
    const length = Math.min(this.end, from + REPLY_BYTES) - offset;
    return first < 0 ? Buffer.alloc(0) : Buffer.concat(this.chunks.slice(first), length).subarray(from - offset);
  }

  private trim(): void {
    const keepFrom = Math.min(this.end - this.keptBytes, this.follower?.offset ?? Infinity);
    for (let oldest; (oldest = this.chunks[0]) && this.start + oldest.length <= keepFrom; this.chunks.shift()) {
      this.start += oldest.length;
    }
    const held = this.follower !== null && this.end - this.follower.offset > FOLLOWER_LAG_BYTES;
    if (held !== this.held) this.source.holdOutput((this.held = held));
  }

  private renew(): void {
    this.readAt = this.clock.now();
    this.cancelLeaseCheck ??= this.clock.after(READER_LEASE_MS, () => this.checkLeases());
  }

  private checkLeases(): void {
    const lapsedAt = this.clock.now() - READER_LEASE_MS;
    if (this.follower && this.follower.readAt <= lapsedAt) this.follower = null;
    this.trim();
    if (this.readAt <= lapsedAt) this.close();
    else this.cancelLeaseCheck = this.clock.after(WAIT_MS, () => this.checkLeases());
  }

  private nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        cancel();
        this.waiting.delete(done);
        resolve();
      };
      const cancel = this.clock.after(WAIT_MS, done);
      this.waiting.add(done);
    });
  }

  wakeReaders(): void {
    for (const done of this.waiting) done();
  }
}
