import { existsSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXPIRED_SUFFIX } from '#archive/local-files';
import { type RecordingLimits, recordingLimits } from '#config/recording-limits';
import { errorCode } from '#platform/errors';
import { serviceLog } from '#platform/log';
import { openJournalReader } from '#journal/open';
import type { Setup } from '../services/server-options.js';

const EVERY_MS = 10 * 60_000;

/** Applies the config's limits to a runner's recordings, now and for as long as this process lives. */
export function keepRecordingsWithinLimits({ data, config, journal }: Setup, hosted: () => readonly string[]): void {
  const limits = recordingLimits(config);
  const liveRuns = async () => new Set([...hosted(), ...(await openRunsIn(journal))]);
  const apply = () => {
    expireRecordings(data.recordingsFolder, liveRuns, limits).catch((error: unknown) => {
      // There are no recordings yet, or another server has just removed one.
      if (errorCode(error) !== 'ENOENT') serviceLog('retention').error('Old recordings could not be removed', error);
    });
  };
  apply();
  setInterval(apply, EVERY_MS).unref();
}

/** Other servers may share the folder. Their runs are known only where the journal is a file, as a runner reads no other. */
async function openRunsIn(file: string): Promise<string[]> {
  if (!existsSync(file)) return [];
  const journal = await openJournalReader(file);
  return (await journal.openStreams().finally(() => journal.close())).map(({ stream }) => stream);
}

/** Removes the oldest recordings of ended runs. Each leaves an empty mark, by which `verify` tells it from a theft. */
async function expireRecordings(
  folder: string,
  liveRuns: () => Promise<ReadonlySet<string>>,
  limits: RecordingLimits,
): Promise<void> {
  const runIds = await readdir(folder);
  const live = await liveRuns();
  const recordings = [];
  for (const runId of runIds.filter((name) => !live.has(name))) {
    for (const name of (await readdir(join(folder, runId))).filter((file) => file.endsWith('.cast'))) {
      const path = join(folder, runId, name);
      const { size, mtimeMs } = await stat(path);
      recordings.push({ path, size, mtimeMs });
    }
  }
  let bytes = 0;
  for (const [index, { path, size, mtimeMs }] of recordings
    .sort((one, other) => other.mtimeMs - one.mtimeMs)
    .entries()) {
    if ((bytes += size) <= limits.totalBytes && index < limits.count && Date.now() - mtimeMs <= limits.ageMs) continue;
    await writeFile(path + EXPIRED_SUFFIX, '', { mode: 0o600 });
    await rm(path, { force: true });
  }
}
