import type { Config } from './config.js';

const MIB = 2 ** 20;
const DAY_MS = 86_400_000;

export interface RecordingLimits {
  /** Of one recording before compression. 0 records nothing. */
  readonly fileBytes: number;
  /** Of one recording on disk, so that an endless flood can neither fill the disk nor expire all the others. */
  readonly storedFileBytes: number;
  readonly totalBytes: number;
  readonly count: number;
  readonly ageMs: number;
}

export function recordingLimits({ recording = {} }: Pick<Config, 'recording'>): RecordingLimits {
  const { enabled = true, max_file_size_mb = 4096, max_total_size_mb = 512, max_recordings = Infinity } = recording;
  const { retention_days = 30 } = recording;
  return {
    fileBytes: enabled ? max_file_size_mb * MIB : 0,
    storedFileBytes: (max_total_size_mb * MIB) / 2,
    totalBytes: max_total_size_mb * MIB,
    count: max_recordings,
    ageMs: retention_days === 0 ? Infinity : retention_days * DAY_MS,
  };
}
