import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describeError } from '#contracts/system';
import { publicKeyOf } from '#journal/seal';
import type { DataFolder } from './data-folder.js';
import { Failure } from './output/failure.js';

const PRIVATE = 'seal.key';
export const PUBLIC_KEY_FILE = 'seal.pub';

/** The key that seals this data folder's runs. It is made on first use, with its public half beside it. */
export function sealKeyOf(data: DataFolder): KeyObject {
  const pem = data.keep(PRIVATE, () =>
    String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' })),
  );
  try {
    const key = createPrivateKey(pem);
    data.keep(PUBLIC_KEY_FILE, () => String(createPublicKey(key).export({ type: 'spki', format: 'pem' })));
    return key;
  } catch (error) {
    throw new Failure(
      'data_unusable',
      `${PRIVATE} in ${data.path} is not a private key (${describeError(error)}). Restore it from a backup.`,
    );
  }
}

/** Takes a key as `verify` prints it, or the path of a PEM file. */
export function readPublicKey(keyOrFile: string): string {
  if (/^[\w-]{43}$/.test(keyOrFile.trim())) return keyOrFile.trim();
  try {
    return publicKeyOf(createPublicKey(new TextDecoder().decode(readFileSync(keyOrFile))));
  } catch (error) {
    throw new Failure(
      'usage',
      `${keyOrFile} is not a public key (${describeError(error)}). Give the ${PUBLIC_KEY_FILE} of the data folder that the run came from.`,
    );
  }
}
