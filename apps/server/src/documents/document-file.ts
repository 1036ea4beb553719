import { readFileSync } from 'node:fs';
import type { SharedDocument } from '#platform/shared-document';
import type { DataFolder } from '#platform/data-folder';
import { errorCode } from '#platform/errors';
import { lockOrFail, tryLock } from '#platform/lock';
import { replaceFile } from '#platform/replace-file';
import { pollUntil } from '#platform/retry';

const LOCK_WAIT = { what: "taking a document's lock", forMs: 5000, everyMs: 20 };

export const tokensFile = (data: DataFolder) => documentFile(data, data.tokensFile, 'tokens');
export const rememberedFile = (data: DataFolder) => documentFile(data, data.rememberedFile, 'remembered');

/** A file of all servers that share a data folder. It is read at each use, so a change holds at once. */
function documentFile(data: DataFolder, file: string, lock: string): SharedDocument {
  const read = () => {
    try {
      return readFileSync(file, 'utf8');
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  };
  return {
    read: () => Promise.resolve().then(read),

    async change(edit) {
      const unlock = (await pollUntil(() => tryLock(data, lock), LOCK_WAIT)) ?? lockOrFail(data, lock);
      try {
        replaceFile(file, edit(read()), 0o600);
      } finally {
        unlock();
      }
    },
  };
}
