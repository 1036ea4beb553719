import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A file that ships with Belay, wherever the bundler has put the code that asks. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('#package')), path);
}
