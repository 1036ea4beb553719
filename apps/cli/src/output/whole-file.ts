import { createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { describeError } from '#contracts/system';
import { Failure } from './failure.js';

/** Writes a private file whole or not at all, so that a failure leaves what was there before. */
export async function writeWhole(file: string, pieces: AsyncIterable<string> | Iterable<string>): Promise<void> {
  // A device or a pipe, such as /dev/stdout, cannot be replaced.
  const isSpecial = existsSync(file) && !statSync(file).isFile();
  const draft = isSpecial ? file : `${file}.${process.pid}.part`;
  try {
    await pipeline(pieces, createWriteStream(draft, { mode: 0o600, flush: !isSpecial }));
    if (!isSpecial) await rename(draft, file);
  } catch (error) {
    if (!isSpecial) await rm(draft, { force: true }).catch(() => undefined);
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new Failure(
      'cannot_write',
      `${file} cannot be written (${describeError(error).split(',')[0] ?? ''}). Choose another place.`,
    );
  }
}
