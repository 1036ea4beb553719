import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Each folder was captured from its release's own build by `scripts/capture-release.js`, and is never written again. */
export const RELEASES_FOLDER = fileURLToPath(new URL('../fixtures/releases', import.meta.url));

/** Oldest first. */
export function releases() {
  return readdirSync(RELEASES_FOLDER)
    .sort((one, other) => one.localeCompare(other, 'en', { numeric: true }))
    .map((version) => {
      const file = (name) => join(RELEASES_FOLDER, version, name);
      return { version, file, read: (name) => JSON.parse(readFileSync(file(name), 'utf8')) };
    });
}
