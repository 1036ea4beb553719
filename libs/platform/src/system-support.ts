import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { familySync, MUSL } from 'detect-libc';

export const HAS_PROC = existsSync('/proc/self/stat');

export const WITHOUT_PROC =
  'This system has no /proc, so Belay cannot prove that a program is reading its terminal. Rules allow no question that is asked on a line, such as `Continue? [y/N]`: a person has to. Run Belay on Linux with /proc mounted for that.';

const ptyFolder = () => dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));

/** node-pty's prebuilt module loads on musl, and then crashes the process at the first launch. One built in place works. */
export function whyNoTerminals(libc = familySync(), folder = ptyFolder()): string | undefined {
  if (libc !== MUSL || existsSync(join(folder, 'build/Release/pty.node'))) return undefined;
  return `This system uses musl, as Alpine does, and node-pty comes built for glibc only. Use a system with glibc, or install python3, make and g++, and run \`npx node-gyp rebuild\` in ${folder}.`;
}
