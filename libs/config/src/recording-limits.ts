import type { Config } from './config.js';

const MIB = 2 ** 20;
const DAY_MS = 86_400_000;

export interface RecordingLimits {
  /** 0 records nothing. */
  readonly fileBytes: number;
  readonly totalBytes: number;
  readonly count: number;
  readonly ageMs: number;
}

export function recordingLimits({ recording = {} }: Pick<Config, 'recording'>): RecordingLimits {
  const { enabled = true, max_file_size_mb = 16, max_total_size_mb = 512, max_recordings = Infinity } = recording;
  const { retention_days = 30 } = recording;
  return {
    fileBytes: enabled ? max_file_size_mb * MIB : 0,
    totalBytes: max_total_size_mb * MIB,
    count: max_recordings,
    ageMs: retention_days === 0 ? Infinity : retention_days * DAY_MS,
  };
}
