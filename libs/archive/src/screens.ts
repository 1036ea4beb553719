import type { IndexedRecording } from '#domain/projections/recording-index';
import { takingTurns } from '#platform/turns';
import { screenAt } from '#terminal/recording/screen-at';
import type { RunFiles } from './archive.js';
import { RecordingReader } from './recording-reader.js';

/** A recording's times are kept to the microsecond, as text. */
const ROUNDING_MS = 0.0005;

export type ScreenOrWhyNot =
  { readonly text: string; readonly why?: never } | { readonly text?: never; readonly why: string };

/** The screen at each of these times in a recording. Only the segment that a time falls in is read for it. */
export async function screensOf(
  files: Pick<RunFiles, 'recording'>,
  indexed: IndexedRecording | undefined,
  timesMs: readonly number[],
): Promise<ScreenOrWhyNot[]> {
  if (!indexed) return timesMs.map(() => ({ why: 'it was not recorded' }));
  const reader = new RecordingReader(files, indexed);
  const screens: ScreenOrWhyNot[] = [];
  for (const atMs of timesMs) {
    const index = reader.stretches.findLastIndex(({ fromMs }) => fromMs <= atMs + ROUNDING_MS);
    const segment = await reader.segment(Math.max(0, index));
    if (typeof segment === 'string') screens.push({ why: segment });
    else if (segment.cut && atMs > segment.cut.atMs) screens.push({ why: segment.cut.why });
    else screens.push({ text: await screenAt(segment, atMs + ROUNDING_MS, takingTurns()) });
  }
  return screens;
}
