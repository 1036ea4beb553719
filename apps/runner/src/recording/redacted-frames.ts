import { StringDecoder } from 'node:string_decoder';
import type { Redactor } from '#domain/redaction/redactor';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';

export interface Frame {
  readonly atMs: number;
  readonly text: string;
}

/** Redacts a stream of output. The redactor holds text back, so each piece keeps the time when it was printed. */
export class RedactedFrames {
  private readonly decoder = new StringDecoder();
  private readonly redactor: TerminalRedactor;
  private readonly held: Frame[] = [];
  private heldChars = 0;

  /** `before` is the output that this goes on from. */
  constructor(redactor: () => Redactor, before = '') {
    this.redactor = new TerminalRedactor(redactor, before);
  }

  /** How much of what was pushed has not come out yet. Bytes that are not UTF-8 are counted as their replacement. */
  get heldBytes(): number {
    return this.held.reduce((bytes, { text }) => bytes + Buffer.byteLength(text), 0);
  }

  push(atMs: number, bytes: Uint8Array): Frame[] {
    const text = this.decoder.write(bytes);
    this.held.push({ atMs, text });
    this.heldChars += text.length;
    return this.framesOf(this.redactor.push(text));
  }

  /** Gives up text that was held back. With `whole`, that includes a last word that could be the start of a secret. */
  release({ whole }: { whole: boolean }): Frame[] {
    if (this.heldChars === 0) return [];
    return this.framesOf(whole ? this.redactor.end() : this.redactor.flush());
  }

  private framesOf(redacted: string): Frame[] {
    const frames: Frame[] = [];
    let rest = redacted;
    let intact = true;
    let lastAtMs = 0;
    for (let frame; this.heldChars > this.redactor.held && (frame = this.held.shift());) {
      const text = frame.text.slice(0, this.heldChars - this.redactor.held);
      if (text.length < frame.text.length) this.held.unshift({ ...frame, text: frame.text.slice(text.length) });
      this.heldChars -= text.length;
      lastAtMs = frame.atMs;
      // From the first redaction on, the pieces no longer line up, and the rest is one frame.
      intact &&= rest.slice(0, text.length) === text;
      if (!intact || !text) continue;
      frames.push({ atMs: frame.atMs, text });
      rest = rest.slice(text.length);
    }
    return rest ? [...frames, { atMs: lastAtMs, text: rest }] : frames;
  }
}
