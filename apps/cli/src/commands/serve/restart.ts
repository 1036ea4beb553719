import { findConfigFile, readTextFile } from '#config/config-file';
import { readConfig } from '#config/read-config';
import { isRunning } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { pollUntil } from '#platform/retry';
import type { Settings } from '../../client/settings.js';
import { printJson, printNotice } from '../../output/print.js';

/** A restart waits for the hooks that are running. */
const RETURN_WAIT = { what: 'waiting for the server', forMs: 120_000, everyMs: 50 };

export async function restartServer({ data, json }: Settings): Promise<void> {
  const before = data.sharedServer();
  if (!before)
    throw new Failure('server_unavailable', `No server is up for ${data.path}. Start one with \`belay up\`.`);
  if (!before.restarts)
    throw new Failure(
      'restart_refused',
      `The server at ${before.url} is restarting already, or is a gateway alone or an earlier release, which cannot restart this way. Stop it and start it again, which ends its runs.`,
    );
  // A server that left and then met a bad config would not come back to its agents.
  const { path, named } = before.restarts.config;
  const text = named ? findConfigFile(path, {})?.text : readTextFile(path);
  if (text !== undefined) readConfig(text, path, { isLocal: !before.restarts.isOnDemand });
  process.kill(before.pid, 'SIGUSR2');
  const isNew = () => (data.sharedServer()?.restarts?.startedAt ?? 0) > (before.restarts?.startedAt ?? 0);
  await pollUntil(() => isNew() || !isRunning(before), RETURN_WAIT);
  if (!isNew())
    throw new Failure(
      'server_failed',
      `The server has not come back. It says why where it was started, or in ${data.logFile}. Its agents wait ten minutes for \`belay up\`.`,
    );
  if (json) printJson({ url: before.url, pid: before.pid });
  else printNotice(`Restarted the server at ${before.url}.`);
}
