import type { TerminalSize } from '#domain/launch';
import { takingTurns } from '#platform/turns';
import type { CastEvent } from '#terminal/recording/cast';
import type { Content } from '#terminal/recording/segment';
import type { Screen } from '#terminal/screen/screen';

/** How much may wait to be drawn. Most of a flood scrolls away unseen, and most recordings need no screen at all. */
const UNDRAWN_BYTES = { inPause: 64 * 1024, inFlood: 2 * 1024 * 1024 };
/** What an event takes in memory besides its output. */
const EVENT_BYTES = 64;

/** The screen that a recording has drawn so far, from its redacted output, for the next segment to start from. */
export class SegmentScreen {
  private screen: Screen | undefined;
  private undrawn: Content[] = [];
  private undrawnBytes = 0;
  private isWanted = true;

  constructor(private readonly firstSize: TerminalSize) {}

  add(content: Content): void {
    this.undrawn.push(content);
    this.undrawnBytes += EVENT_BYTES + (typeof content === 'string' ? content.length : 0);
  }

  async drawIfDue(isFlood: boolean): Promise<void> {
    if (this.undrawnBytes > (isFlood ? UNDRAWN_BYTES.inFlood : UNDRAWN_BYTES.inPause)) await this.draw();
  }

  /** Undefined if the output so far ends inside a sequence, or the screen was given up. */
  async drawing(): Promise<{ size: TerminalSize; drawing: string } | undefined> {
    const screen = await this.draw();
    return this.isWanted && !screen.isMidSequence ? { size: screen.size, drawing: screen.drawing() } : undefined;
  }

  /** Also ends a drawing that is under way. */
  giveUp(): void {
    this.isWanted = false;
  }

  private async draw(): Promise<Screen> {
    const [{ Screen }, { drawEvents }] = await Promise.all([
      import('#terminal/screen/screen'),
      import('#terminal/recording/screen-at'),
    ]);
    this.screen ??= new Screen(this.firstSize);
    const events = this.undrawn.map((content): CastEvent =>
      typeof content === 'string'
        ? { type: 'output', atMs: 0, bytes: Buffer.from(content) }
        : { type: 'resize', atMs: 0, size: content },
    );
    [this.undrawn, this.undrawnBytes] = [[], 0];
    await drawEvents(this.screen, events, takingTurns(), () => this.isWanted);
    return this.screen;
  }
}
