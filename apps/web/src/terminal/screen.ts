import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/xterm';
import type { TerminalSize } from '#domain/launch';
import { scrollBackByTouch, showLastLine } from './scrolling.js';

const FONT_PX = { min: 10, minInTile: 8, max: 13 };
/** A search counts no further. */
export const MATCHES_MAX = 1000;
/** The size of a character cell in common monospace fonts, as a multiple of the font size. */
const CELL = { width: 0.61, height: 1.35 };
const SCROLLBAR_PX = 14;
const MATCH_COLOURS = {
  matchBackground: '#5c4a12',
  activeMatchBackground: '#a8480d',
  matchOverviewRuler: '#5c4a12',
  activeMatchColorOverviewRuler: '#a8480d',
};

/** An emulator sized like the agent's terminal. Its font shrinks to fit the host, which scrolls as a last resort. */
export class Screen {
  readonly search = new SearchAddon({ highlightLimit: MATCHES_MAX });
  readonly terminal: Terminal;
  private readonly fit = new FitAddon();
  private readonly layout = new ResizeObserver(() => requestAnimationFrame(() => this.scale()));

  constructor(
    private readonly host: HTMLElement,
    private readonly isTile = false,
  ) {
    const { fontFamily, backgroundColor, color } = getComputedStyle(host);
    this.terminal = new Terminal({
      allowProposedApi: true,
      disableStdin: true,
      fontFamily,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: { background: backgroundColor, foreground: color },
      // Links that an agent prints must not be clickable.
      linkHandler: { activate: () => undefined },
    });
    for (const addon of [this.search, this.fit, new Unicode11Addon()]) this.terminal.loadAddon(addon);
    this.terminal.unicode.activeVersion = '11';
    this.terminal.attachCustomKeyEventHandler((event) => this.handlesKey(event));
    this.terminal.open(host);
    this.layout.observe(host);
    scrollBackByTouch(this.terminal, host);
  }

  /** Resolves once it is drawn. A resize waits for earlier output, which was meant for the old size. */
  draw(content: string | Uint8Array | TerminalSize): Promise<void> {
    const isSize = typeof content === 'object' && 'cols' in content;
    return new Promise((resolve) => {
      this.terminal.write(isSize ? '' : content, () => {
        if (isSize) this.resize(content);
        resolve();
      });
    });
  }

  /** Resets by escape sequence, not by `terminal.reset()`, so that it comes after output that is still queued. */
  clear(): Promise<void> {
    return this.draw('\x18\x1bc');
  }

  /** For a host that may be lower than the terminal. Call it once. */
  keepLastLineInSight(): void {
    const show = () => showLastLine(this.terminal, this.host);
    this.terminal.onWriteParsed(show);
    // A terminal that is out of sight takes its size only once it is painted.
    const size = new ResizeObserver(show);
    if (this.terminal.element) size.observe(this.terminal.element);
  }

  find(text: string, direction: 'next' | 'previous', incremental = false): void {
    const options = { incremental, decorations: MATCH_COLOURS };
    if (direction === 'next') this.search.findNext(text, options);
    else this.search.findPrevious(text, options);
    // xterm scrolls to the match's row, but the host is what scrolls sideways.
    const column = this.terminal.getSelectionPosition()?.start.x;
    if (column === undefined) return;
    const { scrollWidth, clientWidth, scrollLeft } = this.host;
    const cell = scrollWidth / this.terminal.cols;
    const [left, right] = [column * cell, (column + text.length) * cell + SCROLLBAR_PX];
    if (left < scrollLeft || right > scrollLeft + clientWidth) this.host.scrollLeft = (left + right - clientWidth) / 2;
  }

  /** The size that would fill the host's width and most of the window's height, in a font that is easy to read. */
  comfortableSize(): TerminalSize {
    const fontPx = FONT_PX.max;
    this.terminal.options.fontSize = fontPx;
    const cols = (this.fit.proposeDimensions()?.cols ?? this.terminal.cols) - 1;
    this.scale();
    return { cols: Math.max(20, cols), rows: Math.max(10, Math.floor((innerHeight * 0.6) / (fontPx * CELL.height))) };
  }

  dispose(): void {
    this.layout.disconnect();
    this.terminal.dispose();
  }

  private resize({ cols, rows }: TerminalSize): void {
    if (cols === this.terminal.cols && rows === this.terminal.rows) return;
    this.terminal.resize(cols, rows);
    this.scale();
  }

  private scale(): void {
    if (!this.host.isConnected) return;
    const fitting = Math.floor((this.host.clientWidth - SCROLLBAR_PX) / this.terminal.cols / CELL.width);
    this.terminal.options.fontSize = Math.min(
      Math.max(fitting, this.isTile ? FONT_PX.minInTile : FONT_PX.min),
      FONT_PX.max,
    );
  }

  /** Whether xterm handles the key. Tab goes to the agent, so Ctrl-] moves the focus out of the terminal. */
  private handlesKey(event: KeyboardEvent): boolean {
    if (this.terminal.options.disableStdin) return false;
    if (!event.ctrlKey || event.key !== ']') return true;
    this.terminal.blur();
    return false;
  }
}
