import type { ReplyOf } from '#contracts/api/routes';
import { Refusal } from '#domain/refusals';
import { isRunning, MAIN_SLOT, type ServerAddress } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { printNotice } from '../output/print.js';
import { optional } from './best-effort.js';
import { Gateway } from './gateway.js';
import type { Settings } from './settings.js';

export function gatewayAt(given: ServerAddress, settings: Settings): Gateway {
  const { data } = settings;
  let address = given;
  const successor = async () => {
    if (address.slot !== MAIN_SLOT || data.keeperOf(MAIN_SLOT) === undefined) return false;
    const next = data.sharedServer() ?? (await replaceCrashedServer(settings).catch(optional('Starting a server')));
    address = next ?? address;
    return next?.url ?? true;
  };
  return new Gateway(
    given.url,
    data.token() ?? '',
    { isRunning: () => isRunning(address), successor },
    data.certificateFile,
  );
}

/** Nobody else would start a server again that a command had started on demand, and whose agents wait for one. */
async function replaceCrashedServer(settings: Settings): Promise<ServerAddress | undefined> {
  const { data } = settings;
  const hasCrashed = data.deadServers().some(({ restarts }) => restarts?.isOnDemand);
  if (!hasCrashed || data.keeperOf(MAIN_SLOT) === undefined) return undefined;
  return (await import('./background-server.js')).startInBackground(settings);
}

/** The server named by --url, or else all that share the data folder. */
export function findServers(settings: Settings): Gateway[] {
  const { url, data } = settings;
  return url === undefined
    ? data.servers().map((address) => gatewayAt(address, settings))
    : [gatewayAtUrl(url, settings)];
}

export function gatewayAtUrl(url: string, settings: Settings): Gateway {
  const { data } = settings;
  // The owner's token is sent only to the data folder's own servers.
  const own = data.servers().find((address) => address.url === url);
  const token = process.env.BELAY_TOKEN?.trim();
  // Node would refuse to send such a header, and that would be reported as a broken connection.
  if (token && /[^ -~]/.test(token))
    throw new Failure('usage', 'BELAY_TOKEN holds a character that no token has. Copy the token again.');
  if (own && !token) return gatewayAt(own, settings);
  return new Gateway(url, token ?? '', undefined, own && data.certificateFile);
}

/** Leaves out a stalled server, such as a suspended job's, so that it does not block commands to the others. */
async function responsiveServers(settings: Settings): Promise<Gateway[]> {
  if (settings.url === undefined) await replaceCrashedServer(settings);
  const gateways = findServers(settings);
  if (gateways.length < 2) return gateways;
  const stalled = await Promise.all(gateways.map((gateway) => gateway.isStalled()));
  for (const { url } of gateways.filter((_, index) => stalled[index]))
    printNotice(`The server at ${url} does not answer, so its runs are left out.`);
  return gateways.filter((_, index) => !stalled[index]);
}

/** Whether it is certain that no run is live, as after a background server has stopped with its last run. */
export async function allRunsAreOver(settings: Settings): Promise<boolean> {
  return findServers(settings).length === 0 && (await unendedRuns(settings))?.length === 0;
}

/** The runs that the journal shows as live. Undefined if there is no journal, or it cannot be opened. */
export async function unendedRuns(settings: Settings): Promise<string[] | undefined> {
  const journal = await (await import('./journal.js')).openReader(settings).catch(optional('Opening the journal'));
  return (await journal?.openStreams())?.map(({ stream }) => stream);
}

function noServer({ data }: Settings): Refusal {
  return new Refusal(
    'server_unavailable',
    `No Belay server is running for ${data.path}. Start one with \`belay up\` or \`belay run\`.`,
  );
}

type ListPath = '/api/agents' | '/api/prompts' | '/api/runners' | '/api/policy/remembered';

export interface Listed<Item> {
  readonly item: Item;
  readonly gateway: Gateway;
}

/** Joins the lists of all servers. One that has stopped meanwhile has nothing to list. */
export async function listFromAll<Path extends ListPath>(
  settings: Settings,
  path: Path,
): Promise<Listed<ReplyOf<`GET ${Path}`>[number]>[]>;
export async function listFromAll(settings: Settings, path: ListPath): Promise<Listed<unknown>[]> {
  const gateways = await responsiveServers(settings);
  if (gateways.length === 0 && (await allRunsAreOver(settings))) return [];
  if (gateways.length === 0) throw noServer(settings);
  const lists = gateways.map(async (gateway) => {
    const items = await gateway.get(path).catch((error: unknown) => {
      if (settings.url !== undefined || gateway.mayReturn()) throw error;
      return [];
    });
    return items.map((item) => ({ item, gateway }));
  });
  return (await Promise.all(lists)).flat();
}

/** Tries each server until one has the run. The others refuse before they do anything, so nothing happens twice. */
export async function askOwningServer<Reply>(
  settings: Settings,
  ask: (gateway: Gateway) => Promise<Reply>,
): Promise<Reply> {
  let refusal = noServer(settings);
  for (const gateway of await responsiveServers(settings)) {
    try {
      return await ask(gateway);
    } catch (error) {
      if (!(error instanceof Refusal) || !mayBeOnAnotherServer(error)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

export function mayBeOnAnotherServer({ code }: Refusal): boolean {
  return code === 'run_elsewhere' || code === 'server_unavailable';
}
