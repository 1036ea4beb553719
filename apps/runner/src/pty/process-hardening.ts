import { createRequire } from 'node:module';
import type Koffi from 'koffi';

const PR_SET_DUMPABLE = 4;

/** Keeps agents, which run as the same user, out of the runner's memory. Call it before any secret is read. */
export function hardenProcess(): void {
  if (process.platform !== 'darwin') makeUndumpable();
  // Without a listener, Node answers this signal by opening a debugger that any local process can reach.
  process.on('SIGUSR1', () => undefined);
}

/** The user's other processes can then neither trace this one nor read it through /proc. An exec undoes it. */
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
