import type { LaunchBody, Launched } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { retry } from '#platform/retry';
import { startInBackground } from './background-server.js';
import type { Gateway } from './gateway.js';
import { chosenJournal } from './journal.js';
import { serverPart } from './server-part.js';
import { gatewayAt, gatewayAtUrl } from './servers.js';
import type { Settings } from './settings.js';

/** Counted, since one try may itself wait long for a server to start. */
const TRIES = 20;
const RETRY_MS = 100;

export interface ChosenServer {
  readonly gateway: Gateway;
  /** It runs in this process, for this run alone. */
  readonly isPrivate: boolean;
  /** Stops a private server, and does nothing to a shared one. */
  release(): Promise<void>;
}

export interface Launch {
  readonly config: LaunchBody['config'];
  /** If no server is up, one is started: in the background if the run must outlive this process, and else in it. */
  readonly outlivesUs: boolean;
  readonly cancelled: AbortSignal;
  readonly send: (gateway: Gateway) => Promise<Launched>;
}

export interface Started {
  readonly server: ChosenServer;
  /** Missing if the launch was cancelled before it was sent. */
  readonly launched?: Launched;
}

/** Launches on the server of --url, or else on the data folder's. */
export function launchOnServer(settings: Settings, launch: Launch): Promise<Started> {
  let mayRetry = false;
  const attempt = async (tries: number) => {
    mayRetry = false;
    const server = await chooseServer(settings, launch);
    if (launch.cancelled.aborted) return { server };
    try {
      return { server, launched: await launch.send(server.gateway) };
    } catch (error) {
      await server.release();
      // A background server may have been stopping just then. Both refusals prove that it launched nothing.
      const hasStopped = error instanceof Refusal && ['runtime_stopped', 'server_unavailable'].includes(error.code);
      mayRetry = hasStopped && settings.url === undefined && tries < TRIES;
      throw error;
    }
  };
  return retry(attempt, { what: 'launching', forMs: Infinity, everyMs: RETRY_MS, retryIf: () => mayRetry });
}

/** The server of --url or of the data folder, which is started in the background if none is up. */
export async function sharedGateway(settings: Settings, config: Launch['config']): Promise<Gateway> {
  return (await chooseServer(settings, { config, outlivesUs: true })).gateway;
}

async function chooseServer(
  settings: Settings,
  { config, outlivesUs }: Pick<Launch, 'config' | 'outlivesUs'>,
): Promise<ChosenServer> {
  const shared = (gateway: Gateway) => ({ gateway, isPrivate: false, release: () => Promise.resolve() });
  if (settings.url !== undefined) return shared(gatewayAtUrl(settings.url, settings));
  const address = settings.data.sharedServer();
  if (address) {
    const chosen = (await chosenJournal(settings)) ?? address.journal;
    if (chosen === address.journal) return shared(gatewayAt(address, settings));
    throw new Failure(
      'journal_differs',
      `The server of ${settings.data.path} keeps another journal than the one that BELAY_JOURNAL or your config names. Use another --data, or leave that setting out.`,
    );
  }

  // A bad config is reported before a server is started for it.
  if (config) (await import('#config/read-config')).readConfig(config.text, config.path);
  return outlivesUs ? shared(gatewayAt(await startInBackground(settings), settings)) : servePrivately(settings);
}

async function servePrivately(settings: Settings): Promise<ChosenServer> {
  const [{ serverOptionsOf }, { startJobServer }] = await Promise.all([
    import('./server-options.js'),
    serverPart('jobServer'),
  ]);
  const server = await startJobServer(await serverOptionsOf(settings));
  return { gateway: gatewayAt(server.address, settings), isPrivate: true, release: () => server.stop() };
}
