import { readFileSync } from 'node:fs';
import { describeError } from './errors.js';
import { Failure } from './failure.js';

/** The text of a file that a flag or variable names, or of stdin for "-". A missing or empty file is an error. */
export function readSecretFile(namedBy: string, file: string): string {
  const unusable = (cause: string) => new Failure('usage', `${namedBy} names ${file}, which ${cause}.`);
  let text: string;
  try {
    text = readFileSync(file === '-' ? 0 : file, 'utf8').trim();
  } catch (error) {
    throw unusable(`cannot be read (${describeError(error)})`);
  }
  if (!text) throw unusable('is empty');
  return text;
}
