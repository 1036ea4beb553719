import { configPath, findConfigFile, OWN_JETSTREAM } from '#config/config-file';
import { readConfig } from '#config/read-config';
import type { LaunchBody, Launched } from '#contracts/api/http';
import { MAIN_SLOT } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import type { SharedServer, SharedServerOptions } from '../../../../server/src/index.js';
import { chosenJournal } from '../../client/journal.js';
import { launchBody } from '../../client/launch-body.js';
import { serverOptionsOf } from '../../client/server-options.js';
import { serverPart } from '../../client/server-part.js';
import { gatewayAt } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printNotice } from '../../output/print.js';
import { printWebAddress } from '../access/web.js';
import { natsUrl } from './service.js';

type Flags = Omit<SharedServerOptions, 'onRestart' | 'isConfigNamed'> & { readonly restart?: boolean };

export async function up(given: Settings, flags: Flags): Promise<void> {
  if (flags.restart) return (await import('./restart.js')).restartServer(given);
  const nats = flags.nats === undefined ? undefined : natsUrl(flags.nats);
  const settings = { ...given, nats: nats ?? given.nats };
  if (flags.split && settings.nats === undefined && (await chosenJournal(settings)) === OWN_JETSTREAM)
    throw new Failure(
      'usage',
      `The journal is "${OWN_JETSTREAM}", but the NATS server that --split starts stores nothing. Name one that has JetStream with --nats, or leave out the journal setting to keep the journal in the data folder.`,
    );
  const configured = flags.background ? undefined : configuredLaunch(settings);
  const hasEarlierAgents = settings.data.keeperOf(MAIN_SLOT) !== undefined;
  const [options, { startSharedServer }] = await Promise.all([serverOptionsOf(settings), serverPart('sharedServer')]);
  const server = await startSharedServer(options, {
    ...flags,
    nats,
    isConfigNamed: configPath(settings.config, process.env).named,
    onRestart(name, pid, cause) {
      printNotice(`The ${name} died (${cause}), and was started again as process ${pid ?? 'unknown'}.`);
      if (settings.json) printJson({ restarted: name, pid });
    },
  });
  try {
    const { address, token, details, publicUrl } = server;
    const gateway = gatewayAt(address, settings);
    const earlier = configured && hasEarlierAgents ? await gateway.get('/api/agents') : [];
    const isLaunched = server.isRestarted || earlier.some(({ agentId }) => configured?.agentIds.includes(agentId));
    const launched = configured && !isLaunched ? await gateway.post('/api/runs', { body: configured.body }) : undefined;
    if (settings.json) printJson({ url: address.url, token, ...details, ...(launched && { runId: launched.runId }) });
    else {
      printReady(settings, server, launched);
      await printWebAddress(gateway, publicUrl);
    }
  } catch (error) {
    // A start that fails must not end the runs that it has taken over.
    await (hasEarlierAgents ? server.handOver() : server.stop());
    throw error;
  }
  await ((await server.untilTimeToStop()) === 'restart' ? server.restart() : server.stop());
}

/** The request that starts the config's agents, if it has any. It is made first, so that a bad config starts nothing. */
function configuredLaunch(settings: Settings): { body: LaunchBody; agentIds: string[] } | undefined {
  const file = findConfigFile(settings.config, process.env);
  const config = file && readConfig(file.text, file.path);
  config?.notices.forEach(printNotice);
  return config && config.agents.length > 0
    ? { body: launchBody(settings), agentIds: config.agents.map(({ id }) => id) }
    : undefined;
}

function printReady({ data }: Settings, { address, details }: SharedServer, launched: Launched | undefined): void {
  printNotice(`Serving ${data.path} at ${address.url}.`);
  const processes = Object.entries(details.pids ?? {}).map(([name, pid]) => `${name} ${pid ?? ''}`);
  if (processes.length > 0) printNotice(`Processes: ${processes.join(', ')}.`);
  if (launched) printNotice(`Started ${launched.agentIds.join(', ')} as run ${launched.runId}.`);
}
