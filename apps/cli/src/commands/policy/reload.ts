import { configPath, findConfigFile } from '#config/config-file';
import { readConfig } from '#config/read-config';
import { Failure } from '#platform/failure';
import { askOwningServer, listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printResult, printNotice } from '../../output/print.js';

export async function reloadPolicy(
  settings: Settings,
  given: string | undefined,
  flags: { run?: string },
): Promise<void> {
  const config = findConfigFile(settings.config, process.env);
  if (!config) {
    throw new Failure(
      'usage',
      `There is no config at ${configPath(undefined, process.env).path}. Name one with --config.`,
    );
  }
  // Read here first, so that a broken file is reported even when no run is live.
  readConfig(config.text, config.path);

  const run = given ?? flags.run ?? (await onlyLiveRun(settings));
  const reloaded = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/runs/{run}/policy', { run, body: { config } }),
  );
  reloaded.notices.forEach(printNotice);
  printResult(settings.json, reloaded, `Run ${reloaded.runId} is now under the policy of ${config.path}.`);
}

/** Runs may have been started under different configs, so none is picked by guessing. */
async function onlyLiveRun(settings: Settings): Promise<string> {
  const runIds = new Set((await listFromAll(settings, '/api/agents')).map(({ item }) => item.runId));
  const [runId] = runIds;
  if (runId === undefined)
    throw new Failure('run_unknown', 'No run is live. The next one reads the config when it starts.');
  if (runIds.size > 1) throw new Failure('usage', `Several runs are live, so name one: ${[...runIds].join(', ')}.`);
  return runId;
}
