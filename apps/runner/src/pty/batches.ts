/** No question is this long, and a terminal gives a reader 4 KiB at a time. */
const FLOOD_BYTES = 32 * 1024;
/** Small enough that taking one in holds up no other session for long. */
const BATCH_BYTES_MAX = 256 * 1024;
const BATCH_MS = 8;

/** Passes each read on at once, but gathers a flood into large pieces, most of which need never be drawn. */
export class Batches {
  private gathered: Buffer[] = [];
  private gatheredBytes = 0;
  private recent = { since: -Infinity, bytes: 0 };
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly take: (bytes: Buffer) => void) {}

  add(bytes: Buffer): void {
    const now = performance.now();
    if (now - this.recent.since > BATCH_MS) this.recent = { since: now, bytes: 0 };
    this.recent.bytes += bytes.length;
    if (!this.timer && this.recent.bytes < FLOOD_BYTES) return this.take(bytes);
    this.gathered.push(bytes);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
    if ((this.gatheredBytes += bytes.length) >= BATCH_BYTES_MAX) this.flush();
  }

  flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    const { gathered, gatheredBytes } = this;
    this.timer = undefined;
    this.gathered = [];
    this.gatheredBytes = 0;
    this.take(Buffer.concat(gathered, gatheredBytes));
    // A flood that filled a batch is likely to go on.
    if (gatheredBytes >= FLOOD_BYTES) this.recent = { since: performance.now(), bytes: FLOOD_BYTES };
  }
}
