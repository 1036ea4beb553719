import { createRequire } from 'node:module';
import type Koffi from 'koffi';

const PR_SET_DUMPABLE = 4;

/**
 * Agents run as the runner's user, so this closes the ways in which they could read its memory and its NATS password.
 * Call it before any secret is read.
 */
export function hardenProcess(): void {
  if (process.platform !== 'darwin') makeUndumpable();
  // Without a listener, Node answers this signal by opening a debugger that any local process can reach.
  process.on('SIGUSR1', () => undefined);
}

/**
 * No other process of this user can then trace this one, or read its memory, environment or files through /proc. An
 * exec undoes it, so agents are not affected.
 */
function makeUndumpable(): void {
  // Required here, so that importing this file loads no native module.
  const koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;
  const libc = koffi.load('libc.so.6');
  const prctl = libc.func('int prctl(int, ...)') as (option: number, as: 'unsigned long', value: number) => number;
  if (prctl(PR_SET_DUMPABLE, 'unsigned long', 0) !== 0) {
    throw new Error(
      `The runner cannot hide its memory from its agents: prctl(PR_SET_DUMPABLE) failed with errno ${koffi.errno()}. Allow that call in the sandbox that runs it.`,
    );
  }
}
