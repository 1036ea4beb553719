import { Refusal } from '#domain/refusals';
import { isRunning, type ServerAddress } from '../data-folder.js';
import type { Settings } from '../settings.js';
import { Gateway } from './gateway.js';

export function gatewayAt({ url, pid }: ServerAddress, { data }: Settings): Gateway {
  return new Gateway(url, data.token() ?? '', () => isRunning(pid));
}

/** The server named by --url, or else all that share the data folder. */
export function findServers(settings: Settings): Gateway[] {
  const { url, data } = settings;
  if (url === undefined) return data.servers().map((address) => gatewayAt(address, settings));
  // The owner's token goes to none but the folder's own servers.
  const own = data.servers().find((address) => address.url === url);
  const token = process.env.BELAY_TOKEN?.trim();
  return [own && !token ? gatewayAt(own, settings) : new Gateway(url, token ?? '', () => false)];
}

function noServer({ data }: Settings): Refusal {
  return new Refusal(
    'server_unavailable',
    `No Belay server is running for ${data.path}, so no run is live. Start one with \`belay up\` or \`belay run\`.`,
  );
}

export interface Listed<Item> {
  readonly item: Item;
  readonly gateway: Gateway;
}

/** Joins the lists of all servers. One that has left meanwhile has nothing to list. */
export async function listFromAll<Item>(settings: Settings, path: string): Promise<Listed<Item>[]> {
  const gateways = findServers(settings);
  if (gateways.length === 0) throw noServer(settings);
  const lists = gateways.map(async (gateway) => {
    const items = await gateway.get<Item[]>(path).catch((error: unknown) => {
      if (settings.url !== undefined || gateway.mayReturn()) throw error;
      return [];
    });
    return items.map((item) => ({ item, gateway }));
  });
  return (await Promise.all(lists)).flat();
}

/** Asks the server that has the run. The others refuse before they do anything. */
export async function askOwner<Reply>(settings: Settings, ask: (gateway: Gateway) => Promise<Reply>): Promise<Reply> {
  let refusal = noServer(settings);
  for (const gateway of findServers(settings)) {
    try {
      return await ask(gateway);
    } catch (error) {
      if (!(error instanceof Refusal) || !isForAnother(error)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

export function isForAnother({ code }: Refusal): boolean {
  return code === 'run_elsewhere' || code === 'server_unavailable';
}
