const HELD_BYTES_MAX = 1024 * 1024;

/**
 * Turns what comes down a pipe into output for a terminal. It holds a line until it is whole, since another stream that
 * cut in could split a secret, which redaction would then miss.
 */
export class WholeLines {
  private held: Buffer[] = [];
  private heldBytes = 0;

  /** `count` is how many of the bytes that were added these stand for. */
  constructor(private readonly emit: (bytes: Buffer, count: number) => void) {}

  add(bytes: Buffer): void {
    const end = Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1;
    this.hold(bytes.subarray(0, end));
    if (end > 0 || this.heldBytes > HELD_BYTES_MAX) this.flush();
    this.hold(bytes.subarray(end));
  }

  flush(): void {
    const text = Buffer.concat(this.held).toString('latin1');
    [this.held, this.heldBytes] = [[], 0];
    if (text) this.emit(Buffer.from(text.replaceAll('\n', '\r\n'), 'latin1'), text.length);
  }

  private hold(bytes: Buffer): void {
    if (bytes.length > 0) this.held.push(bytes);
    this.heldBytes += bytes.length;
  }
}
