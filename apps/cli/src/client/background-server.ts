import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync } from 'node:fs';
import { findConfigFile } from '#config/config-file';
import { BELAY_MAIN } from '#platform/belay-program';
import type { DataFolder, ServerAddress } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { pollUntil } from '#platform/retry';
import { journalInEnvironment } from './journal.js';
import type { Settings } from './settings.js';

const READY_WAIT = { what: 'waiting for the server', forMs: 60_000, everyMs: 4 };

/** Starts a shared server that stops when its last run ends. If another command starts one first, that one is used. */
export async function startInBackground(settings: Settings): Promise<ServerAddress> {
  const { data } = settings;
  // The server takes its journal and its limits on recordings from the config. Each run brings its own policy.
  const config = findConfigFile(settings.config, process.env)?.path;
  data.prepare();
  let server = spawnServer(data, config);
  const findServer = () => {
    const address = data.sharedServer();
    const output = address ? undefined : server.outputIfExited();
    if (output === undefined) return address;
    if (!output.includes('data_in_use'))
      throw new Failure('server_failed', `The server did not start. It said: ${output.trim() || 'nothing'}`);
    // The lock was held by another server, which is either just starting or just stopping.
    server = spawnServer(data, config);
    return undefined;
  };
  const address = await pollUntil(findServer, READY_WAIT);
  if (address) return address;
  throw new Failure('server_failed', `The server did not become ready. Its log is ${data.logFile}.`);
}

function spawnServer(data: DataFolder, config: string | undefined): { outputIfExited(): string | undefined } {
  const log = openSync(data.logFile, 'a', 0o600);
  const logStart = statSync(data.logFile).size;
  // It will serve other callers too, so it keeps nothing of this one's environment or directory.
  const { PATH, HOME, TMPDIR, LANG, XDG_CONFIG_HOME, BELAY_LOG, BELAY_LOG_FORMAT } = process.env;
  const locations = { XDG_CONFIG_HOME, BELAY_CONFIG: config, BELAY_JOURNAL: journalInEnvironment() };
  const child = spawn(process.execPath, [BELAY_MAIN, 'up', '--background', '--port', '0', '--data', data.path], {
    cwd: HOME && existsSync(HOME) ? HOME : '/',
    detached: true,
    env: { PATH, HOME, TMPDIR, LANG, BELAY_LOG, BELAY_LOG_FORMAT, ...locations },
    stdio: ['ignore', 'ignore', log],
  });
  closeSync(log);
  child.unref();
  const isGone = () => child.exitCode !== null || child.signalCode !== null;
  return { outputIfExited: () => (isGone() ? readFileSync(data.logFile).subarray(logStart).toString() : undefined) };
}
