import { setImmediate as letOthersRun } from 'node:timers/promises';
import { Screen } from '../screen/screen.js';
import type { Cast } from './cast.js';

/** A recording's times are kept to the microsecond, as text. */
const ROUNDING_MS = 0.0005;
/** Yields to the event loop after this much output, since a server has prompts to answer meanwhile. */
const BYTES_PER_TURN = 256 * 1024;

/** The screen as text at each of these times, which must be in order. */
export async function screensAt(cast: Cast, timesMs: readonly number[]): Promise<string[]> {
  const screen = new Screen(cast.size);
  let next = 0;
  let played = 0;
  const screens: string[] = [];
  for (const atMs of timesMs) {
    for (let event; (event = cast.events[next]) && event.atMs <= atMs + ROUNDING_MS; next++) {
      if (event.type === 'output') screen.write(event.bytes);
      if (event.type === 'resize') screen.resize(event.size);
      if (event.type !== 'output' || (played += event.bytes.length) < BYTES_PER_TURN) continue;
      played = 0;
      await letOthersRun();
    }
    screens.push(screen.text().trimEnd());
  }
  screen.dispose();
  return screens;
}
