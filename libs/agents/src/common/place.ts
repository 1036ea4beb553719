import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Notes } from '#platform/notes';
import { readSettings, type JsonObject } from './json.js';

/** Where an agent runs. A confined one has a loopback and paths of its own, which the runner reaches only through this. */
export interface AgentPlace {
  /** Serves on the agent's loopback, and resolves to the port. The next runner finds the socket by this name. */
  listen(server: Server, name: string): Promise<number>;
  /** A port of that loopback for the agent to listen on. */
  freePort(): Promise<number>;
  connect(port: number): Duplex;
  /** The path by which the agent finds a private file of its launch. */
  pathOf(privateFile: string): string;
  /** Shows the agent a private folder of its launch inside `parent`. Null if the folder must really be made there. */
  readonly show: ((privateFolder: string, parent: string) => void) | null;
  /** Calls `read` with a path to the file that the agent has named. Throws if that is not one of the agent's own. */
  readOwn<Result>(path: string, read: (path: string) => Result): Result;
  /** Reads settings of which the agent will get a copy. Undefined also if it may not have that file. */
  readToCopy(path: string): Promise<JsonObject | undefined>;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Node has no public way to a socket's descriptor. */
export const descriptorOf = (socket: object): number => (socket as { _handle: { fd: number } })._handle.fd;

/** Unconfined, with sockets that stay open between runners, so that a hook that calls meanwhile waits. */
export function unconfinedWith(notes: Notes, onResume: (action: () => void) => void): AgentPlace {
  return {
    ...UNCONFINED,
    async listen(server, name) {
      const [fd] = notes.take(name) ?? [];
      if (fd !== undefined) onResume(() => server.listen({ fd }));
      else {
        notes.set(name, await listen(server));
        notes.hold(name, [descriptorOf(server)]);
      }
      return notes.get<number>(name) ?? (server.address() as AddressInfo).port;
    },
  };
}

export const UNCONFINED: AgentPlace = {
  listen,
  async freePort() {
    const server = createServer();
    const port = await listen(server);
    await once(server.close(), 'close');
    return port;
  },
  connect: (port) => connect(port, '127.0.0.1'),
  pathOf: (file) => file,
  show: null,
  readOwn: (path, read) => read(path),
  readToCopy: readSettings,
};
