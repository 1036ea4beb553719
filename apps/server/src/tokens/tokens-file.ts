import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SharedDocument } from '#messaging/cluster/shared-document';
import { errorCode } from '#platform/errors';
import { systemClock, systemEntropy } from '#platform/system';
import { TokenService } from '../../../gateway/src/offline.js';
import type { DataFolder } from '#platform/data-folder';
import { lockOrFail, tryLock } from '#platform/lock';

const LOCK_TRIES = 250;
const LOCK_POLL_MS = 20;

/** The named tokens of all servers that share a data folder. It is read for each request, so a change holds at once. */
export function tokensFile(data: DataFolder): SharedDocument {
  const file = join(data.path, 'tokens.json');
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
      let unlock = tryLock(data, 'tokens');
      for (let tries = 1; !unlock; tries++) {
        await sleep(LOCK_POLL_MS);
        unlock = tries < LOCK_TRIES ? tryLock(data, 'tokens') : lockOrFail(data, 'tokens');
      }
      try {
        writeFileSync(`${file}.new`, edit(read()), { mode: 0o600, flush: true });
        renameSync(`${file}.new`, file);
      } finally {
        unlock();
      }
    },
  };
}

/** The gateway's own logic on the data folder, for when no server is up. */
export function offlineKeyring(data: DataFolder): TokenService {
  return new TokenService(data.prepare(), tokensFile(data), { clock: systemClock, entropy: systemEntropy });
}
