import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '#platform/errors';
import { publicKeyOf } from '#journal/seal';
import type { DataFolder } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { decodeText } from '#platform/text';

const PRIVATE = 'seal.key';
const PUBLIC_KEY_FILE = 'seal.pub';

export function newSealKey(): string {
  return String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
}

export function publicHalfOf(privateKey: string): string {
  return String(createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }));
}

/** The key that seals this data folder's runs. Unless one is supplied, it is made on first use, with its public half. */
export function sealKeyOf(data: DataFolder): KeyObject {
  const supplied = data.supplied(PRIVATE);
  if (supplied !== undefined) return privateSealKeyIn(supplied, 'The file in BELAY_SEAL_KEY_FILE');
  const pem = data.readOrCreate(PRIVATE, newSealKey);
  const key = privateSealKeyIn(pem, `${PRIVATE} in ${data.path}`);
  data.readOrCreate(PUBLIC_KEY_FILE, () => publicHalfOf(pem));
  return key;
}

export function privateSealKeyIn(pem: string, file: string): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is not Ed25519');
    return key;
  } catch (error) {
    throw new Failure(
      'data_unusable',
      `${file} is not a private key (${describeError(error)}). Restore it from a backup.`,
    );
  }
}

/** The public key that this data folder's runs should be sealed with, once there is one. */
export function expectedSealOf(data: DataFolder): string | undefined {
  const file = data.suppliedFile(PUBLIC_KEY_FILE);
  if (file !== undefined) return readPublicKey(file);
  const own = join(data.path, PUBLIC_KEY_FILE);
  return existsSync(own) ? readPublicKey(own) : undefined;
}

/** Takes a key as `verify` prints it, or the path of a PEM file. */
export function readPublicKey(keyOrFile: string): string {
  if (/^[\w-]{43}$/.test(keyOrFile.trim())) return keyOrFile.trim();
  try {
    return publicKeyOf(createPublicKey(decodeText(readFileSync(keyOrFile))));
  } catch (error) {
    throw new Failure(
      'usage',
      `${keyOrFile} is not a public key (${describeError(error)}). Give the ${PUBLIC_KEY_FILE} of the data folder that the run came from.`,
    );
  }
}
