import type { StoryCast } from '#archive/story';
import { Screen } from '../terminal/screen.js';
import type { AgentState } from './moments.js';

const WRITE_CHARS_MAX = 2 ** 20;

/** Draws a recorded terminal as it looked at a given time. */
export class CastPlayer {
  private screen: Screen | undefined;
  private cast: StoryCast | undefined;
  private drawnFrames = 0;
  private wanted: AgentState | undefined;
  private drawing = Promise.resolve();

  /** For a `ref`: draws in the element until the returned function is called. */
  readonly mount = (host: HTMLElement | null): (() => void) | undefined => {
    if (!host) return undefined;
    const screen = (this.screen = new Screen(host));
    screen.keepLastLineInSight();
    return () => {
      this.screen = undefined;
      screen.dispose();
    };
  };

  /** States that arrive during a draw are skipped, all but the last, so that dragging the scrubber stays smooth. */
  show(agentState: AgentState): void {
    this.wanted = agentState;
    this.drawing = this.drawing.then(() => (this.wanted === agentState ? this.draw(agentState) : undefined));
  }

  private async draw({ cast, atMs }: AgentState): Promise<void> {
    // A terminal cannot be rewound, so it is drawn again from the start.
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
