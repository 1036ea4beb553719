import { readFileSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';

/** A file's bytes, unpacked if it is a compressed recording, even one that is still being written. */
export function unpacked(path) {
  const bytes = readFileSync(path);
  return path.endsWith('.gz') ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
}
