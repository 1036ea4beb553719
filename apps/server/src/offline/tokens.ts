import type { DataFolder } from '#platform/data-folder';
import { systemClock, systemEntropy } from '#platform/system';
import { TokenService } from '../../../gateway/src/offline.js';
import { tokensFile } from '../documents/document-file.js';

/** The gateway's token service on the data folder, for when no server is up. */
export function offlineTokenService(data: DataFolder): TokenService {
  return new TokenService(data.prepare(), tokensFile(data), { clock: systemClock, entropy: systemEntropy });
}
