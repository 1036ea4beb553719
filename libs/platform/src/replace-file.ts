import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

/** Writes and syncs a file whole or not at all, so that a failure leaves what was there before. */
export function replaceFile(file: string, text: string, mode: number): void {
  // The library's own write ignores a short count, so on a full disk it would rename a truncated file into place.
  writeFileAtomic.sync(file, '', { mode, tmpfileCreated: (draft) => writeFileSync(draft, text) });
}
