import { spawn, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import type { DataFolder } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { systemEntropy } from '#platform/system';
import { freePort } from '../process/free-port.js';
import { RestartingProcess, type ProcessSpec } from '../process/restarting-process.js';
import { natsPermissions, type NatsRole } from './nats-users.js';

const LOG_CHARS = 2000;
/** Has the kernel kill nats-server when this process dies. setpriv execs it, so the child's pid is nats-server's. */
const SETPRIV = '/usr/bin/setpriv';

/** A nats-server on loopback for this installation alone, with a user for each role. It is not started yet. */
export async function privateNats(data: DataFolder, prefix: string, onRestart: ProcessSpec['onRestart']) {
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

  const wrapper = existsSync(SETPRIV) ? [SETPRIV, '--pdeathsig', 'KILL'] : [];
  const [command, ...args] = [...wrapper, program, '-c', settings];
  let log = '';
  const server = new RestartingProcess({
    spawn: () => spawn(command, args, { detached: true, stdio: ['ignore', 'ignore', 'pipe'] }),
    watchForReady(child, ready) {
      log = '';
      child.stderr?.setEncoding('utf8').on('data', (text: string) => {
        if ((log + text).includes('Server is ready')) ready();
        log = (log + text).slice(-LOG_CHARS);
      });
    },
    startFailure: (cause) => new Failure('nats_failed', `nats-server did not start (${cause}). It said:\n${log}`),
    onRestart,
  });
  const urlFor = (role: NatsRole) =>
    `nats://${role}:${users.find(({ user }) => user === role)?.password ?? ''}@127.0.0.1:${port}`;
  return { process: server, urlFor };
}
