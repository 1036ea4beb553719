import { createDecipheriv, scrypt } from 'node:crypto';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ignoringErrors } from '#platform/errors';
import { objectIn, parseObject, readText, textIn } from '../common/json.js';

/**
 * The key that was typed into Gemini's own dialog, on a machine with no keyring. Gemini keeps it in a file, under a
 * cipher key that it derives from the names of the machine and the user.
 */
export async function storedKey(folder: string): Promise<string | undefined> {
  const stored = await readText(join(folder, 'gemini-credentials.json'));
  const [iv, tag, encrypted] = stored?.split(':').map((part) => Buffer.from(part, 'hex')) ?? [];
  if (!iv || !tag || !encrypted) return undefined;
  const salt = `${hostname()}-${userInfo().username}-gemini-cli`;
  const cipherKey = (await promisify(scrypt)('gemini-cli-oauth', salt, 32)) as Buffer;
  const plain = ignoringErrors(() => {
    const decipher = createDecipheriv('aes-256-gcm', cipherKey, iv).setAuthTag(tag);
    return Buffer.concat([decipher.update(encrypted), decipher.final()]).toString();
  });
  const entry = objectIn(parseObject(plain ?? '')?.['gemini-cli-api-key'])['default-api-key'];
  return textIn(objectIn(parseObject(textIn(entry) ?? '')?.token).accessToken);
}
