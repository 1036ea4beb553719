import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXPIRED_SUFFIX } from '#archive/local-files';
import { DEFAULT_CONFIG } from '#contracts/config/config';
import { findConfigFile } from '#contracts/config/config-file';
import { readConfig } from '#contracts/config/read-config';
import { type RecordingLimits, recordingLimits } from '#contracts/config/recording-limits';
import { errorCode, serviceLog } from '#contracts/system';
import { openJournalReader } from '#journal/open';
import type { Settings } from '../settings.js';

const EVERY_MS = 10 * 60_000;

/** Applies the server's limits to the data folder's recordings, now and for as long as this process lives. */
export function keepRecordingsWithinLimits({ data, config }: Settings, journal: string): void {
  const file = findConfigFile(config, process.env);
  const limits = recordingLimits(file ? readConfig(file.text, file.path) : DEFAULT_CONFIG);
  const apply = () => {
    expireRecordings(data.recordingsFolder, journal, limits).catch((error: unknown) => {
      // There are no recordings yet, or another server has just removed one.
      if (errorCode(error) !== 'ENOENT') serviceLog('retention').error('Old recordings could not be removed', error);
    });
  };
  apply();
  setInterval(apply, EVERY_MS).unref();
}

/** Removes the oldest recordings of ended runs. Each leaves an empty mark, by which `verify` tells it from a theft. */
async function expireRecordings(folder: string, where: string, limits: RecordingLimits): Promise<void> {
  const runIds = await readdir(folder);
  const journal = await openJournalReader(where);
  const live = await journal.openStreams().finally(() => journal.close());
  const recordings = [];
  for (const runId of runIds.filter((name) => !live.some(({ stream }) => stream === name))) {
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
