import type { IndexedRecording } from '#domain/projections/recording-index';
import { durationInWords } from '#domain/projections/timeline';
import { Refusal } from '#domain/refusals';
import type { RunFiles } from './archive.js';
import { matchesItsHashes } from './recording-reader.js';

export interface RecordingFinding {
  /** It was finished, and all of it matches. */
  readonly isIntact: boolean;
  readonly problem?: { readonly code: string; readonly message: string };
  /** What was not checked, and why. */
  readonly notes: readonly string[];
}

export async function verifyRecording(files: RunFiles, indexed: IndexedRecording): Promise<RecordingFinding> {
  const { sha256, segments } = indexed;
  const about = (what: string) => `Recording ${indexed.recording.name} ${what}.`;
  const notes = limitsOf(indexed).map(about);
  const failed = (code: string, what: string) => ({ isIntact: false, problem: { code, message: about(what) }, notes });
  if (sha256 === undefined && segments.length === 0) return { isIntact: false, notes };
  try {
    const content = await files.recording(indexed.recording.name, 0);
    if (content === 'expired') return { isIntact: false, notes: [about('has expired, so it was not checked')] };
    if (content === 'missing') return failed('recording_missing', 'is missing');
    if (await matchesItsHashes(content, indexed)) return { isIntact: sha256 !== undefined, notes };
    return failed('recording_changed', 'does not match its hash in the journal');
  } catch (error) {
    // A service that does not answer does not show that anything is missing.
    if (error instanceof Refusal) throw error;
    return failed('recording_missing', 'is missing');
  }
}

function limitsOf({ sha256, segments, cut }: IndexedRecording): string[] {
  const at = (ms: number) => `+${durationInWords(ms)}`;
  const last = segments.at(-1);
  const limits = segments.flatMap(({ recovered, from, fromMs, untilMs }, index) => {
    const before = segments[index - 1] ?? { from: 0, bytes: 0, untilMs: 0 };
    const followsGap = sha256 === undefined && from > before.from + before.bytes;
    return [
      ...(followsGap ? [`was not checked from ${at(before.untilMs)} to ${at(fromMs)}, which has no hash`] : []),
      ...(recovered ? [`lost its runner, so the next one made the hash of ${at(fromMs)} to ${at(untilMs)}`] : []),
    ];
  });
  const unfinished = 'the events that were read do not say that it was finished';
  if (cut === 'capped') limits.push('reached its size cap, and holds nothing after that');
  if (cut === 'failed')
    limits.push(`failed, so it is not whole and has no hash${last ? ` after ${at(last.untilMs)}` : ''}`);
  else if (sha256 === undefined && last)
    limits.push(`was not checked in its last segment, after ${at(last.untilMs)}: ${unfinished}`);
  else if (sha256 === undefined) limits.push(`was not checked: ${unfinished}`);
  return limits;
}
