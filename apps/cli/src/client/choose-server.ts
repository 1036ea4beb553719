import { setTimeout as sleep } from 'node:timers/promises';
import type { LaunchBody, Launched } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';
import type { Gateway } from './gateway.js';
import { chosenJournal } from './journal.js';
import { findServers, gatewayAt } from './servers.js';
import { Failure } from '#platform/failure';
import type { Settings } from './settings.js';
import { startInBackground } from './background-server.js';

const TRIES = 20;
const RETRY_MS = 100;

export interface ChosenServer {
  readonly gateway: Gateway;
  /** It runs in this process, for this run alone. */
  readonly isPrivate: boolean;
  leave(): Promise<void>;
}

/** Launches on the data folder's server. If none is up, one is started: in the background if `outlivesUs`, else in this process. */
export async function launchOnServer(
  settings: Settings,
  body: LaunchBody,
  outlivesUs: boolean,
  cancelled: AbortSignal,
  path = '/api/runs',
): Promise<{ server: ChosenServer; launched?: Launched }> {
  for (let tries = 1; ; tries++) {
    const server = await chooseServer(settings, body, outlivesUs);
    if (cancelled.aborted) return { server };
    try {
      return { server, launched: await server.gateway.post<Launched>(path, body) };
    } catch (error) {
      await server.leave();
      // A background server may have been leaving just then. Both refusals prove that it launched nothing.
      const hasLeft = error instanceof Refusal && ['runtime_stopped', 'server_unavailable'].includes(error.code);
      if (!hasLeft || settings.url !== undefined || tries === TRIES) throw error;
      await sleep(RETRY_MS);
    }
  }
}

async function chooseServer(settings: Settings, { config }: LaunchBody, outlivesUs: boolean): Promise<ChosenServer> {
  const shared = (gateway: Gateway) => ({ gateway, isPrivate: false, leave: () => Promise.resolve() });
  const [named] = settings.url === undefined ? [] : findServers(settings);
  if (named) return shared(named);
  const address = settings.data.sharedServer();
  if (address) {
    const chosen = (await chosenJournal(settings)) ?? address.journal;
    if (chosen === address.journal) return shared(gatewayAt(address, settings));
    throw new Failure(
      'journal_differs',
      `The server of ${settings.data.path} keeps another journal than the one that you chose. Use another --data, or leave the setting out.`,
    );
  }

  // A bad config is reported before a server is started for it.
  if (config) (await import('#config/read-config')).readConfig(config.text, config.path);
  return outlivesUs ? shared(gatewayAt(await startInBackground(settings), settings)) : servePrivately(settings);
}

async function servePrivately(settings: Settings): Promise<ChosenServer> {
  const { data } = settings;
  const slots = await import('../../../server/src/serving/job-server.js');
  const setup = await (
    await import('../../../server/src/services/server-options.js')
  ).setupOf(settings, { inPassing: true });
  data.prepare();
  await (await import('#platform/log-setup')).startLogging('job');
  await slots.endRunsOfDeadJobs(setup);
  const server = await slots.serveInFreeSlot(setup);
  return { gateway: gatewayAt(server.address, settings), isPrivate: true, leave: () => server.leave() };
}
