import { accessSync, constants, statSync, type Stats } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';

/** What execvp searches when there is no PATH. */
const DEFAULT_PATH = '/bin:/usr/bin';

/**
 * The file that an agent's launch would execute. A failed exec looks like an ordinary exit with status 1, so the
 * reasons for one are found beforehand, and thrown in words that name the fix.
 */
export function findProgram(
  program: string,
  cwd: string,
  env: Readonly<Record<string, string>>,
  searched = "agent's PATH",
): string {
  if (!stat(cwd)?.isDirectory() || !mayExecute(cwd)) {
    throw new Error(`The working folder ${cwd} does not exist or cannot be entered. Create it, or choose another.`);
  }
  if (program === '') throw new Error('No program was named. Put the command to run after "--".');

  const isPath = program.includes('/');
  const path = env.PATH ?? DEFAULT_PATH;
  const candidates = isPath ? [resolve(cwd, program)] : path.split(':').map((folder) => resolve(cwd, folder, program));
  const found = candidates.find((file) => stat(file)?.isFile() && mayExecute(file));
  if (found !== undefined) return found;

  const forbidden = candidates.find((file) => stat(file)?.isFile());
  if (forbidden !== undefined) {
    throw new Error(`${forbidden} is not executable. Run "chmod +x" on it, or start it through its interpreter.`);
  }
  if (!isPath) {
    throw new Error(`The program "${program}" was not found on the ${searched}. Install it, or give its full path.`);
  }
  const file = resolve(cwd, program);
  throw new Error(
    stat(file)?.isDirectory()
      ? `${file} is a folder, not a program. Name the program to run.`
      : `The program ${file} was not found. Check its path${isAbsolute(program) ? '' : `, which is taken relative to ${cwd}`}.`,
  );
}

function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function mayExecute(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
