import { Screen } from '../screen/screen.js';
import type { Cast } from './cast.js';

/** A recording's times are kept to the microsecond, as text. */
const ROUNDING_MS = 0.0005;

/** The screen as text at each of these times, which must be in order. */
export function screensAt(cast: Cast, timesMs: readonly number[]): string[] {
  const screen = new Screen(cast.size);
  let next = 0;
  const screens = timesMs.map((atMs) => {
    for (let event; (event = cast.events[next]) && event.atMs <= atMs + ROUNDING_MS; next++) {
      if (event.type === 'output') screen.write(event.bytes);
      if (event.type === 'resize') screen.resize(event.size);
    }
    return screen.text().trimEnd();
  });
  screen.dispose();
  return screens;
}
