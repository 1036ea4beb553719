import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findConfigFile } from '#config/config-file';
import { BELAY_MAIN } from '#platform/belay-program';
import type { DataFolder, ServerAddress } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { journalInEnvironment } from './journal.js';
import type { Settings } from './settings.js';

const READY_WITHIN_MS = 60_000;
const POLL_MS = 25;

/** Starts a shared server that leaves when its last run ends. If someone else starts one first, that one will do. */
export async function startInBackground(settings: Settings): Promise<ServerAddress> {
  const { data } = settings;
  // For its journal and its limits on recordings. Each run brings its own policy.
  const config = findConfigFile(settings.config, process.env)?.path;
  data.prepare();
  let server = spawnServer(data, config);
  for (const giveUpAt = Date.now() + READY_WITHIN_MS; Date.now() < giveUpAt;) {
    await sleep(POLL_MS);
    const address = data.sharedServer();
    if (address) return address;
    const outputIfExited = server.outputIfExited();
    if (outputIfExited === undefined) continue;
    // The lock is held by a server that is either just coming or just leaving.
    if (outputIfExited.includes('data_in_use')) server = spawnServer(data, config);
    else throw new Failure('server_failed', `The server did not start. It said: ${outputIfExited.trim() || 'nothing'}`);
  }
  throw new Failure('server_failed', `The server did not become ready. Its log is ${data.logFile}.`);
}

function spawnServer(data: DataFolder, config: string | undefined): { outputIfExited(): string | undefined } {
  const log = openSync(data.logFile, 'a', 0o600);
  const logged = statSync(data.logFile).size;
  // It will serve other callers too, so it keeps nothing of this one's environment or directory.
  const { PATH, HOME, TMPDIR, LANG, XDG_CONFIG_HOME, BELAY_LOG, BELAY_LOG_FORMAT } = process.env;
  const places = { XDG_CONFIG_HOME, BELAY_CONFIG: config, BELAY_JOURNAL: journalInEnvironment() };
  const child = spawn(process.execPath, [BELAY_MAIN, 'up', '--background', '--port', '0', '--data', data.path], {
    cwd: HOME && existsSync(HOME) ? HOME : '/',
    detached: true,
    env: { PATH, HOME, TMPDIR, LANG, BELAY_LOG, BELAY_LOG_FORMAT, ...places },
    stdio: ['ignore', 'ignore', log],
  });
  closeSync(log);
  child.unref();
  const isGone = () => child.exitCode !== null || child.signalCode !== null;
  return { outputIfExited: () => (isGone() ? readFileSync(data.logFile).subarray(logged).toString() : undefined) };
}
