import { type Cast, parseCast } from '#terminal/recording/cast';
import { screensAt } from '#terminal/recording/screen-at';
import type { RunFiles } from './archive.js';
import { failsItsHash, type IndexedRecording } from '#domain/projections/recording-index';

/** The journal hears of a cap only when the process ends. Until then, the recording's last line tells. */
const CAP_MARK = '"m","truncated"]\n';
const WHY_CUT = { capped: 'its recording had reached its size cap', failed: 'its recording had failed' };

export interface PlayableCast extends Cast {
  /** Its last frame, if its process went on unrecorded. Nothing is known of the screen after that. */
  readonly cut?: { readonly atMs: number; readonly why: string };
}

export type ScreenOrWhyNot =
  { readonly text: string; readonly why?: never } | { readonly text?: never; readonly why: string };

/** A recording that can be played, or why not. One that was swapped is not shown. */
export async function loadCast(files: RunFiles, facts: IndexedRecording | undefined): Promise<PlayableCast | string> {
  if (!facts) return 'it was not recorded';
  const bytes = await files.recording(facts.recording.name);
  if (bytes === 'expired') return 'its recording has expired';
  if (bytes === 'missing') return facts.cut === 'failed' ? WHY_CUT.failed : 'its recording is missing';
  if (failsItsHash(bytes, facts)) return 'its recording does not match its hash in the journal';
  const text = bytes.toString();
  const cut = facts.cut ?? (text.endsWith(CAP_MARK) ? 'capped' : undefined);
  try {
    const cast = parseCast(text);
    return cut ? { ...cast, cut: { atMs: cast.events.at(-1)?.atMs ?? 0, why: WHY_CUT[cut] } } : cast;
  } catch {
    return cut === 'failed' ? WHY_CUT.failed : 'its recording cannot be read';
  }
}

/** The screen at each of these places in a recording, which must be in order. */
export async function screensOf(
  files: RunFiles,
  facts: IndexedRecording | undefined,
  timesMs: readonly number[],
): Promise<ScreenOrWhyNot[]> {
  const cast = await loadCast(files, facts);
  if (typeof cast === 'string') return timesMs.map(() => ({ why: cast }));
  const { cut } = cast;
  return (await screensAt(cast, timesMs)).map((text, index) =>
    cut && (timesMs[index] ?? 0) > cut.atMs ? { why: cut.why } : { text },
  );
}
