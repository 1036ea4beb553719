import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import { Failure } from '#platform/failure';

// Node turns each byte that is not UTF-8 into U+FFFD, and hides a variable with one in its name. The kernel has both.

/** Refuses arguments, variables and a folder that a launched program could not inherit unchanged. */
export function checkOnlyUtf8(): void {
  const args = process.argv.slice(2);
  const at = entriesOf('cmdline').slice(-args.length).findIndex(isBroken);
  // The argument is not quoted, since it may be a password.
  if (at >= 0) throw notUtf8(`Argument ${at + 1}`, 'Convert it, as with iconv, or pass it in a file or a script.');
  const variable = entriesOf('environ').find(isBroken);
  const name = variable?.split('=')[0]?.replace(/[^ -~]/g, '?');
  if (name !== undefined) throw notUtf8(`The variable ${name}`, 'Convert it, or leave it out with `env -u`.');
  if (process.cwd().includes('\ufffd') && !isUtf8(realpathSync.native('.', 'buffer')))
    throw notUtf8("This folder's path", 'Rename the folder, or run from another.');
}

function entriesOf(file: 'cmdline' | 'environ'): string[] {
  return (ignoringErrors(() => readFileSync(`/proc/self/${file}`, 'latin1')) ?? '').split('\0').slice(0, -1);
}

function isBroken(entry: string): boolean {
  return !isUtf8(Buffer.from(entry, 'latin1'));
}

function notUtf8(what: string, fix: string): Failure {
  return new Failure('usage', `${what} holds bytes that are not UTF-8, which Belay cannot pass on unchanged. ${fix}`);
}
