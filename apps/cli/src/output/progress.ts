const REDRAW_MS = 100;
const QUIET_FOR_MS = 300;
const WIDTH = 30;

/** A bar on stderr for work that turns out to be long. It draws only on a terminal. */
export class Progress {
  private drawAt = Date.now() + QUIET_FOR_MS;
  private isDrawn = false;

  constructor(
    private readonly label: string,
    private readonly total: number | undefined,
  ) {}

  readonly update = (events: number): void => {
    if (!process.stderr.isTTY || Date.now() < this.drawAt) return;
    this.drawAt = Date.now() + REDRAW_MS;
    this.isDrawn = true;
    const share = this.total === undefined ? undefined : Math.min(1, events / this.total);
    const bar = share === undefined ? '' : `[${'#'.repeat(share * WIDTH).padEnd(WIDTH)}] ${Math.floor(share * 100)}% `;
    process.stderr.write(`\r${this.label} ${bar}${events.toLocaleString('en')} events\x1b[K`);
  };

  end(): void {
    if (this.isDrawn) process.stderr.write('\r\x1b[K');
  }
}
