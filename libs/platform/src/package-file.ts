import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file in Belay's package, found the same way from bundled and from unbundled code. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('#package')), path);
}
