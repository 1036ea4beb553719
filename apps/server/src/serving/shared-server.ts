import { setTimeout as sleep } from 'node:timers/promises';
import { readConfig } from '#config/read-config';
import type { LaunchBody, Launched } from '#contracts/api/http';
import { startLogging } from '#platform/log-setup';
import { chosenJournal } from '../../../cli/src/client/journal.js';
import { launchBody } from '../../../cli/src/client/launch-body.js';
import { gatewayAt } from '../../../cli/src/client/servers.js';
import { MAIN_SLOT } from '#platform/data-folder';
import { readCertificate } from '../services/gateway-certificate.js';
import { endRunsOfDeadJobs } from './job-server.js';
import { lockOrFail } from '#platform/lock';
import { freePort } from '../process/free-port.js';
import { nextSignal, type Server } from './server.js';
import { type Setup, setupOf } from '../services/server-options.js';
import type { SplitOptions } from './split.js';
import { printJson, tell } from '../../../cli/src/output/print.js';
import type { Settings } from '../../../cli/src/client/settings.js';
import { tellWebAddress } from '../../../cli/src/commands/access/web.js';

const IDLE_POLL_MS = 250;
/** Whoever started a background server needs a moment to find it. */
const FIRST_RUN_WITHIN_MS = 3000;

export interface UpOptions extends SplitOptions {
  readonly split: boolean;
  /** Started by `belay run`: it launches no configured agents, and leaves once no run is live. */
  readonly background: boolean;
}

/** `belay up`. */
export async function serveAll(settings: Settings, options: UpOptions): Promise<void> {
  const { data } = settings;
  const configured = options.background ? undefined : configuredLaunch(settings);
  const setup = await setupOf(settings, { inPassing: options.background });
  const { gateway } = setup.config;
  readCertificate(gateway);
  const token = data.prepare();
  const unlock = lockOrFail(data, MAIN_SLOT);
  const signalled = nextSignal();
  await startLogging('server');
  await endRunsOfDeadJobs(setup);
  const server = await start(settings, setup, { ...options, port: await freePort(options.port, gateway.listen) });
  const journal = (await chosenJournal(settings)) ?? setup.journal;
  const address = data.announce({ slot: MAIN_SLOT, url: server.url, journal });
  try {
    const launched = configured && (await gatewayAt(address, settings).post<Launched>('/api/runs', configured));
    if (settings.json)
      printJson({ url: server.url, token, ...server.details, ...(launched && { runId: launched.runId }) });
    else {
      tellReady(settings, server, launched);
      await tellWebAddress(gatewayAt(address, settings), gateway.url);
    }
    await Promise.race([signalled, ...(options.background ? [untilIdle(server)] : [])]);
  } finally {
    data.withdraw(address);
    await server.stop();
    unlock();
  }
}

/** Read before anything starts, so that a bad config starts nothing. */
function configuredLaunch(settings: Settings): LaunchBody | undefined {
  const body = launchBody(settings);
  const config = body.config && readConfig(body.config.text, body.config.path);
  for (const notice of config?.notices ?? []) tell(notice);
  return config && config.agents.length > 0 ? body : undefined;
}

async function start(settings: Settings, setup: Setup, options: UpOptions): Promise<Server> {
  if (options.split || options.nats !== undefined)
    return (await import('./split.js')).startSplit(settings, setup, options);
  return (await import('./embedded.js')).startEmbedded({
    ...setup,
    port: options.port,
    runnerId: MAIN_SLOT,
  });
}

function tellReady({ data }: Settings, { url, details }: Server, launched: Launched | undefined): void {
  tell(`Serving ${data.path} at ${url}.`);
  if (details.pids)
    tell(
      `Processes: ${Object.entries(details.pids)
        .map(([name, pid]) => `${name} ${pid ?? ''}`)
        .join(', ')}.`,
    );
  if (launched) tell(`Started ${launched.agentIds.join(', ')} as run ${launched.runId}.`);
}

async function untilIdle(server: Server): Promise<void> {
  await sleep(FIRST_RUN_WITHIN_MS);
  while (!(await server.isIdle?.().catch(() => false))) await sleep(IDLE_POLL_MS);
}
