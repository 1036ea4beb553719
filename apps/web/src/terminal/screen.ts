import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/xterm';
import type { TerminalSize } from '#domain/launch';

const FONT_PX = { least: 10, most: 13 };
/** A cell of the usual monospace fonts, as a part of the font's size. */
const CELL = { width: 0.61, height: 1.35 };
const SCROLLBAR_PX = 14;
const MATCH_COLOURS = {
  matchBackground: '#5c4a12',
  activeMatchBackground: '#a8480d',
  matchOverviewRuler: '#5c4a12',
  activeMatchColorOverviewRuler: '#a8480d',
};

/** An emulated terminal of an agent's own size. Its font shrinks to fit its host, which scrolls if that is too little. */
export class Screen {
  readonly search = new SearchAddon();
  readonly terminal: Terminal;
  private readonly fit = new FitAddon();
  private readonly layout = new ResizeObserver(() => requestAnimationFrame(() => this.scale()));

  constructor(private readonly host: HTMLElement) {
    const { fontFamily, backgroundColor, color } = getComputedStyle(host);
    this.terminal = new Terminal({
      allowProposedApi: true,
      disableStdin: true,
      fontFamily,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: { background: backgroundColor, foreground: color },
      // An agent's text is never a link.
      linkHandler: { activate: () => undefined },
    });
    for (const addon of [this.search, this.fit, new Unicode11Addon()]) this.terminal.loadAddon(addon);
    this.terminal.unicode.activeVersion = '11';
    this.terminal.attachCustomKeyEventHandler((event) => this.keepsKey(event));
    this.terminal.open(host);
    this.layout.observe(host);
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

  /** As a sequence in the stream, so that it too comes after earlier output. */
  clear(): Promise<void> {
    return this.draw('\x18\x1bc');
  }

  find(text: string, direction: 'next' | 'previous', incremental = false): void {
    const options = { incremental, decorations: MATCH_COLOURS };
    if (direction === 'next') this.search.findNext(text, options);
    else this.search.findPrevious(text, options);
  }

  /** The size that would fill the host's width and most of the window's height, in a font that is easy to read. */
  comfortableSize(): TerminalSize {
    const fontPx = FONT_PX.most;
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
    this.terminal.options.fontSize = Math.min(Math.max(fitting, FONT_PX.least), FONT_PX.most);
  }

  /** Tab is the agent's, so the keyboard needs another way out. */
  private keepsKey(event: KeyboardEvent): boolean {
    if (this.terminal.options.disableStdin) return false;
    if (!event.ctrlKey || event.key !== ']') return true;
    this.terminal.blur();
    return false;
  }
}
