import type { TerminalSize } from '#domain/launch';
import type { Screen } from '#terminal';
import type { KeptOutput, LogName } from '../keeper/kept-output.js';
import type { EarlierOutput, ProcessListener } from '../ports/agent-process.js';

/** Up to this much output is kept as it is. Past that, a drawing of the screen takes its place. */
const REDRAW_BYTES = 32 * 1024;
const TRIM_MS = 1000;
/** In a flood a drawing is not renewed before it is this far behind. So much output fills any screen by itself. */
const BEHIND_BYTES_MAX = 2 * 1024 * 1024;
/** As much as a caller's streams keep. */
const STREAM_BYTES = 8 * 1024 * 1024;

interface Drawing {
  readonly text: string;
  readonly size: TerminalSize;
  /** How much output it shows. */
  readonly at: number;
}

type Resize = Omit<Drawing, 'text'>;

/** Lets the next runner draw a process's screen again, from a recent drawing and the output since. */
export class KeptScreen {
  private timer: NodeJS.Timeout | undefined;
  /** Since the logs were last trimmed. */
  private grownBytes = 0;
  private unfinishedBytes = 0;

  constructor(
    private readonly output: KeptOutput,
    private readonly screen: Screen,
    private readonly listener: Pick<ProcessListener, 'neededFrom'>,
  ) {
    const { text, size, at } = output.notes.once<Drawing>('drawing', () => ({ text: '', size: screen.size, at: 0 }));
    screen.resize(size);
    screen.write(Buffer.from(text));
    const { offset, bytes } = output.since('shown', at);
    let from = 0;
    for (const resize of this.resizes) {
      screen.write(bytes.subarray(from, (from = Math.max(0, resize.at - offset))));
      screen.resize(resize.size);
    }
    screen.write(bytes.subarray(from));
  }

  get earlier(): EarlierOutput {
    const { output } = this;
    const shown = output.since('shown');
    // A headless agent's terminal is given the lines of its streams.
    const printed = output.endOf('lines') > 0 ? shown : output.handled('terminal');
    return { shown, printed, stdout: output.since('stdout'), stderr: output.since('stderr') };
  }

  /** Call when the screen has taken `count` bytes of a log, and given `shown` for them. */
  drawn(log: LogName, count: number, shown: Uint8Array): void {
    const { output } = this;
    // The next runner's screen must be given a sequence from its start.
    const { unfinishedBytes } = this.screen;
    output.pass(log, count + this.unfinishedBytes - unfinishedBytes, 'shown', shown);
    this.unfinishedBytes = unfinishedBytes;
    const grown = (this.grownBytes += count);
    if (grown > 2 * BEHIND_BYTES_MAX) this.trim();
    if (grown >= REDRAW_BYTES) this.redrawSoon();
  }

  resized(): void {
    const at = this.output.endOf('shown');
    const earlier = this.resizes.filter((resize) => resize.at < at);
    this.output.notes.set('resizes', [...earlier, { at, size: this.screen.size }]);
    this.redrawSoon();
  }

  close(): void {
    clearTimeout(this.timer);
    this.output.close();
  }

  /** Those since the drawing. */
  private get resizes(): readonly Resize[] {
    return this.output.notes.get('resizes') ?? [];
  }

  private redrawSoon(): void {
    const { output, screen } = this;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      output.notes.set('drawing', {
        text: screen.drawing(),
        size: screen.size,
        at: output.endOf('shown'),
      } satisfies Drawing);
      output.notes.set('resizes', undefined);
      this.trim();
    }, TRIM_MS).unref();
  }

  private trim(): void {
    const { output } = this;
    const drawnAt = Math.max(output.notes.get<Drawing>('drawing')?.at ?? 0, output.endOf('shown') - BEHIND_BYTES_MAX);
    const needed = this.listener.neededFrom?.();
    output.trim({
      shown: Math.min(drawnAt, needed?.shown ?? Infinity),
      terminal: needed?.printed,
      stdout: output.endOf('stdout') - STREAM_BYTES,
      stderr: output.endOf('stderr') - STREAM_BYTES,
    });
    this.grownBytes = 0;
  }
}
