import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { DataFolder } from '#platform/data-folder';

/** Each journal has an index of its own. That of a server's is the same whichever user connects. */
export function indexFileOf(data: DataFolder, journal: string): string {
  const suffix =
    journal === data.journalFile ? '' : `-${hash('sha256', journal.replace(/\/\/.*@/, '//')).slice(0, 12)}`;
  return join(data.path, `index${suffix}.sqlite`);
}
