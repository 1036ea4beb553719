import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import { findIsolation } from './isolation.js';
import { ROOT, say } from './set-up.js';

const JEST = [
  process.execPath,
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  join(ROOT, 'node_modules/jest/bin/jest.js'),
  // Jest's default folder is named after the user's id, which is 0 for every user in a user namespace.
  `--cacheDirectory=${join(ROOT, '.cache/jest')}`,
];

/** Runs jest where only loopback exists, so that no real agent can reach anything else. Resolves to its exit code. */
export async function runJest(args, env = process.env) {
  const isolation = findIsolation();
  if (isolation === undefined) {
    say("could not create a network namespace with unshare and ip, so the tests share this machine's network");
  }
  const [program, ...rest] = [...(isolation ?? []), ...JEST, ...args];
  const jest = spawn(program, rest, {
    cwd: ROOT,
    stdio: 'inherit',
    env: isolation ? env : { ...env, TESTS_SHARE_NETWORK: '1' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => jest.kill(signal));
  const [code, signal] = await once(jest, 'exit');
  return code ?? 128 + constants.signals[signal];
}
