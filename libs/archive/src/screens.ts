import type { IndexedRecording } from '#domain/projections/recording-index';
import { type Cast, parseCast } from '#terminal/recording/cast';
import { screensAt } from '#terminal/recording/screen-at';
import { failsItsHash, type RunFiles } from './archive.js';

/** The last line of a recording that reached its size cap. The journal records the cap only when the process ends. */
const CAP_MARK = '"m","truncated"]\n';
const WHY_CUT = { capped: 'its recording had reached its size cap', failed: 'its recording had failed' };

export interface PlayableCast extends Cast {
  /** When and why recording stopped, if the process went on. Nothing is known of the screen after that. */
  readonly cut?: { readonly atMs: number; readonly why: string };
}

export type ScreenOrWhyNot =
  { readonly text: string; readonly why?: never } | { readonly text?: never; readonly why: string };

/** A recording that can be played, or why it cannot. One that does not match its hash is never shown. */
export async function loadCast(files: RunFiles, indexed: IndexedRecording | undefined): Promise<PlayableCast | string> {
  if (!indexed) return 'it was not recorded';
  const bytes = await files.recording(indexed.recording.name);
  if (bytes === 'expired') return 'its recording has expired';
  if (bytes === 'missing') return indexed.cut === 'failed' ? WHY_CUT.failed : 'its recording is missing';
  if (failsItsHash(bytes, indexed)) return 'its recording does not match its hash in the journal';
  const text = bytes.toString();
  const cut = indexed.cut ?? (text.endsWith(CAP_MARK) ? 'capped' : undefined);
  try {
    const cast = parseCast(text);
    return cut ? { ...cast, cut: { atMs: cast.events.at(-1)?.atMs ?? 0, why: WHY_CUT[cut] } } : cast;
  } catch {
    return cut === 'failed' ? WHY_CUT.failed : 'its recording cannot be read';
  }
}

/** The screen at each of these times in a recording, which must be in order. */
export async function screensOf(
  files: RunFiles,
  indexed: IndexedRecording | undefined,
  timesMs: readonly number[],
): Promise<ScreenOrWhyNot[]> {
  const cast = await loadCast(files, indexed);
  if (typeof cast === 'string') return timesMs.map(() => ({ why: cast }));
  const { cut } = cast;
  return (await screensAt(cast, timesMs)).map((text, index) =>
    cut && (timesMs[index] ?? 0) > cut.atMs ? { why: cut.why } : { text },
  );
}
