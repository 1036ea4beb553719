import { declare, errno } from './libc.js';

const fcntl = declare('int fcntl(int, int, ...)');
const execve = declare('int execve(const char *, const char **, const char **)');
const F_SETFD = 2;

/** Replaces this process with a new run of its own command line, which keeps its pid and its terminal. */
export function runAgain(moreVariables: Readonly<Record<string, string>>): never {
  const argv = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const variables = Object.entries({ ...process.env, ...moreVariables }).map(([name, value]) => `${name}=${value}`);
  // Node has marked even these to be closed.
  for (const fd of [0, 1, 2]) fcntl(fd, F_SETFD, 'int', 0);
  execve(process.execPath, [...argv, null], [...variables, null]);
  throw new Error(`${process.execPath} cannot be run again (errno ${errno()}). Start the server by hand.`);
}
