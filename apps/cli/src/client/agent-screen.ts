import type { Writable } from 'node:stream';
import type { TerminalSize } from '#domain/launch';
import { Screen } from '#terminal/screen/screen';

/** Past this much, the agent's screen is uncovered for an instant to take what has gathered. */
const KEPT_BYTES_MAX = 2 ** 20;
const PRIVATE_MODES = /\x1b\[\?([\d;]+)([hl])/g;
const ALTERNATE = { on: '\x1b[?1049h', off: '\x1b[?1049l' };
const CLEAR = '\x1b[0m\x1b[H\x1b[2J';
/** The modes that a cover sets: no wrapping, no cursor, bracketed paste, and no frame held back. */
const COVER_MODES = { 7: 'l', 25: 'l', 2004: 'h', 2026: 'l' };

/** An agent's screen in our terminal, which can be covered and then given back as the agent left it. */
export class AgentScreen {
  private readonly modes: Record<string, string> = { 7: 'h', 25: 'h', 2004: 'l', 2026: 'l' };
  /** A cover goes on the alternate screen. If the agent is there too, what it drew is restored from this copy. */
  private copy: Screen | undefined;
  private kept: { readonly outputs: (readonly [Buffer, TerminalSize])[]; bytes: number } | undefined;

  constructor(
    private readonly terminal: Writable,
    /** What was drawn on the cover has been wiped. */
    private readonly wiped: () => void,
  ) {}

  /** Returns false if the terminal is behind, as a stream's `write` does. */
  write(bytes: Buffer, size: TerminalSize): boolean {
    if (!this.kept) {
      this.track(bytes, size);
      return this.terminal.write(bytes);
    }
    this.kept.outputs.push([bytes, size]);
    if ((this.kept.bytes += bytes.length) <= KEPT_BYTES_MAX) return true;
    this.uncover();
    this.cover();
    this.wiped();
    return !this.terminal.writableNeedDrain;
  }

  cover(): void {
    if (this.kept) return;
    this.kept = { outputs: [], bytes: 0 };
    this.terminal.write(`${this.copy ? '' : ALTERNATE.on}${setting(COVER_MODES)}${CLEAR}`);
  }

  uncover(): void {
    const { kept } = this;
    if (!kept) return;
    this.kept = undefined;
    const drawing = this.copy?.drawing().split(ALTERNATE.on).at(-1);
    this.terminal.write(
      `${drawing === undefined ? ALTERNATE.off : `\x1b[?7h${CLEAR}${drawing}`}${setting(this.modes)}`,
    );
    for (const [bytes, size] of kept.outputs) this.write(bytes, size);
  }

  private track(bytes: Buffer, size: TerminalSize): void {
    let from = 0;
    for (const { 1: modes = '', 2: value = '', index } of bytes.toString('latin1').matchAll(PRIVATE_MODES)) {
      for (const mode of modes.split(';')) {
        if (mode in this.modes) this.modes[mode] = value;
        if (mode !== '1049' || (value === 'h' && this.copy)) continue;
        this.copy?.dispose();
        [this.copy, from] = [value === 'h' ? new Screen(size) : undefined, index];
      }
    }
    this.copy?.resize(size);
    this.copy?.write(bytes.subarray(from));
  }
}

function setting(modes: Readonly<Record<string, string>>): string {
  return Object.entries(modes)
    .map(([mode, value]) => `\x1b[?${mode}${value}`)
    .join('');
}
