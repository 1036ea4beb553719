import type { Turn } from '#domain/steps';
import { Screen } from '../screen/screen.js';
import type { CastEvent } from './cast.js';
import type { Segment } from './segment.js';

/** Output is joined up to this length, since the screen skips what scrolls away within one write. */
const WRITE_BYTES = 1024 * 1024;

/** The screen as text once a segment has been played up to a time. */
export function screenAt(segment: Segment, untilMs: number, turn: Turn): Promise<string> {
  return played(segment, untilMs, turn, (screen) => screen.text().trimEnd());
}

/** What is left of a segment once all of it has been played. */
export function endOfSegment(segment: Segment, turn: Turn): Promise<Segment> {
  const atMs = segment.events.at(-1)?.atMs ?? segment.atMs;
  return played(segment, atMs, turn, (screen) => ({ size: screen.size, drawing: screen.drawing(), atMs, events: [] }));
}

async function played<Seen>(
  { size, drawing, events }: Segment,
  untilMs: number,
  turn: Turn,
  look: (screen: Screen) => Seen,
) {
  const screen = new Screen(size);
  const start: CastEvent = { type: 'output', atMs: 0, bytes: Buffer.from(drawing) };
  await drawEvents(screen, [start, ...events.filter(({ atMs }) => atMs <= untilMs)], turn);
  const seen = look(screen);
  screen.dispose();
  return seen;
}

/** Lets the thread's other work run in between, and gives up once the screen is no longer wanted. */
export async function drawEvents(
  screen: Screen,
  events: readonly CastEvent[],
  turn: Turn,
  isWanted = () => true,
): Promise<void> {
  let output: Uint8Array[] = [];
  let bytes = 0;
  for (const [index, event] of events.entries()) {
    if (event.type === 'resize') screen.resize(event.size);
    if (event.type === 'output') {
      output.push(event.bytes);
      if ((bytes += event.bytes.length) < WRITE_BYTES && events[index + 1]?.type === 'output') continue;
    }
    const steps = screen.steps(Buffer.concat(output));
    [output, bytes] = [[], 0];
    do await turn();
    while (isWanted() && !steps.next().done);
    if (!isWanted()) return;
  }
}
