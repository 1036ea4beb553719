import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXPIRED_SUFFIX } from '#archive/local-files';
import type { RecordingLimits } from '#config/recording-limits';
import { errorCode } from '#platform/errors';
import { serviceLog } from '#platform/log';
import { liveRunsIn } from '../journal/read-only-checks.js';

const EVERY_MS = 10 * 60_000;

/** Applies the limits to a runner's recordings, at once and then for as long as this process lives. */
export function keepRecordingsWithinLimits(
  folder: string,
  limits: RecordingLimits,
  journal: string,
  hostedRuns: () => readonly string[],
): void {
  const liveRuns = async () => new Set([...hostedRuns(), ...(await liveRunsIn(journal))]);
  const apply = () => {
    expireRecordings(folder, liveRuns, limits).catch((error: unknown) => {
      // There are no recordings yet, or another server has just removed one.
      if (errorCode(error) !== 'ENOENT') serviceLog('retention').error('Old recordings could not be removed', error);
    });
  };
  apply();
  setInterval(apply, EVERY_MS).unref();
}

/** Removes the oldest recordings of ended runs. An empty marker file shows `verify` that each expired. */
async function expireRecordings(
  folder: string,
  liveRuns: () => Promise<ReadonlySet<string>>,
  limits: RecordingLimits,
): Promise<void> {
  const runIds = await readdir(folder);
  const live = await liveRuns();
  const recordings = [];
  for (const runId of runIds.filter((name) => !live.has(name))) {
    for (const name of (await readdir(join(folder, runId))).filter((file) => /\.cast(?:\.gz)?$/.test(file))) {
      const path = join(folder, runId, name);
      const { size, mtimeMs } = await stat(path);
      recordings.push({ path, size, mtimeMs });
    }
  }
  let bytes = 0;
  recordings.sort((one, other) => other.mtimeMs - one.mtimeMs);
  for (const [index, { path, size, mtimeMs }] of recordings.entries()) {
    if ((bytes += size) <= limits.totalBytes && index < limits.count && Date.now() - mtimeMs <= limits.ageMs) continue;
    await writeFile(path + EXPIRED_SUFFIX, '', { mode: 0o600 });
    await rm(path, { force: true });
  }
}
