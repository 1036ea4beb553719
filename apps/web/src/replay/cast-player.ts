import type { StoryCast } from '#archive/story';
import { Screen } from '../terminal/screen.js';
import type { Standing } from './moments.js';

const WRITE_CHARS_MAX = 2 ** 20;

/** Draws a recording as it stood at any time. */
export class CastPlayer {
  private screen: Screen | undefined;
  private cast: StoryCast | undefined;
  private drawnFrames = 0;
  private wanted: Standing | undefined;
  private drawing = Promise.resolve();

  /** For a `ref`: draws in the element until the returned function is called. */
  readonly mount = (host: HTMLElement | null): (() => void) | undefined => {
    if (!host) return undefined;
    const screen = (this.screen = new Screen(host));
    return () => {
      this.screen = undefined;
      screen.dispose();
    };
  };

  /** While one time is being drawn, those that the scrubber only passes are skipped. */
  show(standing: Standing): void {
    this.wanted = standing;
    this.drawing = this.drawing.then(() => (this.wanted === standing ? this.draw(standing) : undefined));
  }

  private async draw({ cast, atMs }: Standing): Promise<void> {
    // A terminal cannot be wound back, so it is drawn again from the start.
    if (cast !== this.cast || (cast?.frames[this.drawnFrames - 1]?.[0] ?? -Infinity) > atMs) {
      [this.cast, this.drawnFrames] = [cast, 0];
      void this.screen?.clear();
      if (cast?.size) void this.screen?.draw(cast.size);
    }
    let output = '';
    for (let frame; (frame = cast?.frames[this.drawnFrames]) && frame[0] <= atMs; this.drawnFrames++) {
      const [, content] = frame;
      if (typeof content === 'string') output += content;
      if (typeof content === 'string' && output.length < WRITE_CHARS_MAX) continue;
      await this.screen?.draw(output);
      output = '';
      if (typeof content !== 'string') await this.screen?.draw(content);
    }
    await this.screen?.draw(output);
  }
}
