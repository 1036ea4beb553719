import { spawn, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { systemEntropy } from '#platform/system';
import type { DataFolder } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { KeptProcess, type Recipe } from '../process/restarting-process.js';
import { natsPermissions, type NatsRole } from './nats-users.js';
import { freePort } from '../process/free-port.js';

const LOG_CHARS = 2000;
/** Makes the kernel end the server when we are killed. It executes the server in its own place, so the pid is the server's. */
const SETPRIV = '/usr/bin/setpriv';

export interface PrivateNats {
  readonly process: KeptProcess;
  urlFor(role: NatsRole): string;
}

/** A nats-server on loopback for this installation alone, with a user for each role. It is not started yet. */
export async function privateNats(
  data: DataFolder,
  prefix: string,
  restarted: Recipe['restarted'],
): Promise<PrivateNats> {
  const program = [process.env.NATS_SERVER].find(Boolean) ?? 'nats-server';
  if (spawnSync(program, ['--version'], { timeout: 10_000 }).status !== 0) {
    throw new Failure(
      'nats_missing',
      `--split needs a NATS server, and "${program}" cannot be run. Put nats-server on PATH or name it in NATS_SERVER, or leave out --split.`,
    );
  }
  const port = await freePort(0);
  const users = Object.entries(natsPermissions(prefix)).map(([user, permissions]) => {
    return { user, password: systemEntropy.token(32), permissions };
  });
  const settings = data.serverFile('nats.conf');
  writeFileSync(settings, JSON.stringify({ host: '127.0.0.1', port, authorization: { users } }, null, 2), {
    mode: 0o600,
  });

  const args = ['-c', settings];
  let log = '';
  const kept = new KeptProcess({
    spawn: () =>
      spawn(
        existsSync(SETPRIV) ? SETPRIV : program,
        existsSync(SETPRIV) ? ['--pdeathsig', 'KILL', program, ...args] : args,
        {
          detached: true,
          stdio: ['ignore', 'ignore', 'pipe'],
        },
      ),
    awaitReady(child, ready) {
      log = '';
      child.stderr?.setEncoding('utf8').on('data', (text: string) => {
        if ((log + text).includes('Server is ready')) ready();
        log = (log + text).slice(-LOG_CHARS);
      });
    },
    failure: (cause) => new Failure('nats_failed', `nats-server did not start (${cause}). It said:\n${log}`),
    restarted,
  });
  const urlFor = (role: NatsRole) =>
    `nats://${role}:${users.find(({ user }) => user === role)?.password ?? ''}@127.0.0.1:${port}`;
  return { process: kept, urlFor };
}
