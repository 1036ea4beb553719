import { readFileSync } from 'node:fs';
import type { SharedDocument } from '#messaging/cluster/shared-document';
import type { DataFolder } from '#platform/data-folder';
import { errorCode } from '#platform/errors';
import { lockOrFail, tryLock } from '#platform/lock';
import { replaceFile } from '#platform/replace-file';
import { pollUntil } from '#platform/retry';

const LOCK_WAIT = { what: "taking the tokens' lock", forMs: 5000, everyMs: 20 };

/** The named tokens of all servers that share a data folder. It is read for each request, so a change holds at once. */
export function tokensFile(data: DataFolder): SharedDocument {
  const read = () => {
    try {
      return readFileSync(data.tokensFile, 'utf8');
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  };
  return {
    read: () => Promise.resolve().then(read),

    async change(edit) {
      const unlock = (await pollUntil(() => tryLock(data, 'tokens'), LOCK_WAIT)) ?? lockOrFail(data, 'tokens');
      try {
        replaceFile(data.tokensFile, edit(read()), 0o600);
      } finally {
        unlock();
      }
    },
  };
}
