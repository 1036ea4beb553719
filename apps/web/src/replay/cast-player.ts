import type { Frame, StoryCast, StorySegment } from '#archive/story';
import { Screen } from '../terminal/screen.js';
import type { AgentState } from './moments.js';

const WRITE_CHARS_MAX = 2 ** 20;

export type LoadSegment = (recording: string, index: number) => Promise<StorySegment>;

/** Frames that play from an empty terminal: those that came with the story, or one segment's. */
interface Part {
  readonly cast: StoryCast | undefined;
  readonly index: number | undefined;
  readonly frames: readonly Frame[];
}

/** Draws a recorded terminal as it looked at a given time. */
export class CastPlayer {
  private screen: Screen | undefined;
  private part: Part | undefined;
  private drawnFrames = 0;
  private wanted: AgentState | undefined;
  private drawing = Promise.resolve();

  constructor(private readonly load: LoadSegment) {}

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
    const index = cast?.segments?.findLast(({ fromMs }) => fromMs <= atMs)?.index;
    const drawn = this.part;
    // An empty screen takes its size before a segment has loaded, or it would grow out of the window later.
    if (!drawn && cast?.size) void this.screen?.draw(cast.size);
    const part = drawn && drawn.cast === cast && drawn.index === index ? drawn : await this.partOf(cast, index);
    // A terminal cannot be rewound, so it is drawn again from the start.
    if (part !== drawn || (part.frames[this.drawnFrames - 1]?.[0] ?? -Infinity) > atMs) {
      [this.part, this.drawnFrames] = [part, 0];
      void this.screen?.clear();
      if (cast?.size) void this.screen?.draw(cast.size);
    }
    let output = '';
    for (let frame; (frame = part.frames[this.drawnFrames]) && frame[0] <= atMs; this.drawnFrames++) {
      const [, content] = frame;
      if (typeof content === 'string') output += content;
      if (typeof content === 'string' && output.length < WRITE_CHARS_MAX) continue;
      await this.screen?.draw(output);
      output = '';
      if (typeof content !== 'string') await this.screen?.draw(content);
    }
    await this.screen?.draw(output);
  }

  private async partOf(cast: StoryCast | undefined, index: number | undefined): Promise<Part> {
    if (!cast || index === undefined) return { cast, index, frames: cast?.frames ?? [] };
    const saying = (why: string): Frame[] => [[0, `No screen: ${why}.`]];
    return this.load(cast.name, index).then(
      ({ frames, absent }) => ({ cast, index, frames: absent === undefined ? frames : saying(absent) }),
      // With no recording of its own, it is loaded again for the next moment.
      () => ({ cast: undefined, index, frames: saying('this part of the recording could not be loaded') }),
    );
  }
}
