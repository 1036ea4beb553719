import type { Recording } from '#domain/run/events';
import { type Cast, parseCast } from '#terminal/recording/cast';
import { type Archive, foldArchive } from './archive.js';
import { recordingProblem } from './verify-run.js';

/** A recording that can be played, or why not. With the journal's hash of it, one that was swapped is not shown. */
export async function castOf(
  archive: Archive,
  recording: Recording | null,
  hashes: ReadonlyMap<string, string>,
): Promise<Cast | string> {
  if (!recording) return 'it was not recorded';
  const bytes = await archive.recording(recording.name);
  if (bytes === 'expired') return 'its recording has expired';
  if (bytes === 'missing') return 'its recording is missing';
  const sha256 = hashes.get(recording.name);
  if (sha256 !== undefined && recordingProblem(bytes, sha256))
    return 'its recording does not match its hash in the journal';
  try {
    return parseCast(bytes.toString());
  } catch {
    return 'its recording cannot be read';
  }
}

/** The hash of each finished recording, by its name. */
export async function recordingHashes(archive: Archive): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  await foldArchive(archive, ({ type, data }) => {
    if (type === 'RecordingFinished') hashes.set(data.name, data.sha256);
  });
  return hashes;
}
