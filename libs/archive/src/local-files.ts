import { createReadStream, existsSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseJson } from '#domain/json';
import type { RunFiles } from './archive.js';
import { ledgerEntryIn } from './ledger-entries.js';

/** Added to a recording's name for the empty file that stays once it has expired. */
export const EXPIRED_SUFFIX = '.expired';

export interface RunFileLocations {
  /** Holds a subfolder for each run. */
  readonly recordingsFolder: string;
  readonly patchesFolder: string;
  ledgerFile(runId: string): string;
}

export function patchFile(
  { patchesFolder }: Pick<RunFileLocations, 'patchesFolder'>,
  runId: string,
  sha256: string,
): string {
  return join(patchesFolder, basename(runId), `${basename(sha256)}.json`);
}

export function locateRecording(
  { recordingsFolder }: RunFileLocations,
  runId: string,
  name: string,
): { readonly file: string } | { readonly absent: 'expired' | 'missing' } {
  // The name comes from the journal, which is not trusted to stay inside the folder.
  const file = join(recordingsFolder, basename(runId), basename(name));
  return existsSync(file) ? { file } : { absent: existsSync(file + EXPIRED_SUFFIX) ? 'expired' : 'missing' };
}

/** A run's recordings and ledger on this machine's disk. */
export function localFiles(locations: RunFileLocations, runId: string): RunFiles {
  return {
    recording(name, start) {
      const found = locateRecording(locations, runId, name);
      return Promise.resolve(
        'absent' in found ? found.absent : createReadStream(found.file, { start, highWaterMark: 2 ** 18 }),
      );
    },

    async patch(sha256) {
      const file = patchFile(locations, runId, sha256);
      return existsSync(file) ? readFile(file) : undefined;
    },

    async *ledger(deliveryId) {
      const file = locations.ledgerFile(basename(runId));
      if (!existsSync(file)) return;
      const mark = deliveryId === undefined ? '{"deliveryId":' : `{"deliveryId":"${deliveryId}"`;
      for await (const line of (await open(file)).readLines()) {
        const entry = line.startsWith(mark) ? ledgerEntryIn(parseJson(line)) : undefined;
        if (entry) yield entry;
      }
    },
  };
}
