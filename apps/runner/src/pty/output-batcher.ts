/** This much output within `BATCH_MS` is a flood. No prompt is this long, and a terminal gives 4 KiB in one read. */
const FLOOD_BYTES = 32 * 1024;
export const READ_BYTES_MAX = 64 * 1024;
const BATCH_BYTES = { least: 128 * 1024, most: 1024 * 1024 };
/** Batches are sized so that handling one holds up other sessions for about this long. */
const EMIT_MS = 6;
const BATCH_MS = 16;

interface Batch {
  readonly bytes: Buffer;
  readonly timer: NodeJS.Timeout;
  length: number;
}

/** Passes each read on at once, but gathers a flood into large batches, most of which the screen can skip. */
export class OutputBatcher {
  private batch: Batch | undefined;
  private size = BATCH_BYTES.least;
  private recent = { since: -Infinity, bytes: 0 };

  constructor(private readonly emit: (bytes: Buffer) => void) {}

  get isGathering(): boolean {
    return this.batch !== undefined;
  }

  /** Takes one read. The bytes are copied first, since the receiver may read again into the same buffer. */
  add(bytes: Buffer): void {
    if (!this.batch && !this.isFlood(bytes.length)) return this.emit(Buffer.from(bytes));
    this.batch ??= {
      bytes: Buffer.allocUnsafe(this.size + READ_BYTES_MAX),
      timer: setTimeout(() => this.flush(), BATCH_MS),
      length: 0,
    };
    this.batch.length += bytes.copy(this.batch.bytes, this.batch.length);
    if (this.batch.length + READ_BYTES_MAX > this.batch.bytes.length) this.flush();
  }

  flush(): void {
    if (!this.batch) return;
    const { bytes, length, timer } = this.batch;
    clearTimeout(timer);
    this.batch = undefined;
    const startedAt = performance.now();
    // Copied, so that a receiver that keeps a small piece does not keep the whole buffer alive.
    if (length < FLOOD_BYTES) return this.emit(Buffer.from(bytes.subarray(0, length)));
    this.emit(bytes.subarray(0, length));
    const now = performance.now();
    const fitting = Math.min(2 * this.size, Math.floor((length * EMIT_MS) / (now - startedAt)));
    this.size = Math.min(Math.max(fitting, BATCH_BYTES.least), BATCH_BYTES.most);
    // A flood this large is likely to go on.
    this.recent = { since: now, bytes: FLOOD_BYTES };
  }

  private isFlood(added: number): boolean {
    const now = performance.now();
    if (now - this.recent.since > BATCH_MS) this.recent = { since: now, bytes: 0 };
    return (this.recent.bytes += added) >= FLOOD_BYTES;
  }
}
