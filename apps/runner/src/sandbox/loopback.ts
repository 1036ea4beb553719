import { closeSync, openSync } from 'node:fs';
import { Socket, type Server } from 'node:net';
import { Duplex } from 'node:stream';
import type { SandboxRecord } from '#domain/sandbox/record';
import type { Notes } from '#platform/notes';
import { duplicate } from '../keeper/libc.js';
import { HANDOVER_SOCKET, type Setup } from './setup.js';
import { datagramSocketAt, DESCRIPTORS_MAX, disconnect } from './system-calls.js';
import { receiveDescriptors, startConnecting } from './system-calls.js';

/** Above the ports that Linux hands out, and those that a project's own servers usually take. */
const FIRST_PORT = 61_001;
const SPARE_SOCKETS = 32;
const HANDOVER_POLL_MS = 5;

/**
 * A sandbox's own 127.0.0.1, as the runner uses it. A socket stays in the network where it was made, so the first
 * program inside makes them all and hands them over. Nothing has to stay running there.
 */
export class Loopback {
  private readonly servers = new Map<number, { readonly name: string; readonly server: Server }>();
  private nextPort = FIRST_PORT;
  private spareSockets = 0;
  private readonly spare: number[] = [];
  private stopWaiting: (() => void) | undefined;
  private isClosed = false;

  constructor(private readonly notes: Notes) {}

  /** Call before the launch. Returns the port, at which the server listens from before the agent starts to its exit. */
  listen(name: string, server: Server, port = this.unusedPort()): number {
    if (this.servers.has(port)) throw new Error(`Port ${port} is wanted twice in the sandbox.`);
    if (this.servers.size + SPARE_SOCKETS >= DESCRIPTORS_MAX)
      throw new Error('Too many ports are open in the sandbox.');
    this.servers.set(port, { name, server });
    return port;
  }

  /** Call before the launch. Returns a port for the agent to listen on, and for `connect`. */
  reservePort(): number {
    this.spareSockets = SPARE_SOCKETS;
    return this.unusedPort();
  }

  /** The connection is refused before the agent has started, and while all the spare sockets are in use. */
  connect(port: number): Duplex {
    const fd = this.spare.pop();
    if (fd === undefined) {
      const refused = Object.assign(new Error('The sandbox takes no connection now.'), { code: 'ECONNREFUSED' });
      return new Duplex({ construct: (done) => setImmediate(done, refused) });
    }
    startConnecting(fd, port);
    return new Socket({ fd: duplicate(fd), readable: true, writable: true }).on('close', () => {
      disconnect(fd);
      if (this.isClosed) closeSync(fd);
      else this.spare.push(fd);
    });
  }

  get listeners(): SandboxRecord['listeners'] {
    return Array.from(this.servers, ([port, { name }]) => ({ name, port }));
  }

  /** Waits in `folder` for the one message with the sockets, which is sent before any code of the agent's runs. */
  awaitHandover(folder: string): Pick<Setup, 'ports' | 'spareSockets'> {
    // A socket's path may have only about a hundred bytes.
    const directory = openSync(folder, 'r');
    let receiver: number;
    try {
      receiver = datagramSocketAt(`/proc/self/fd/${directory}/${HANDOVER_SOCKET}`);
    } finally {
      closeSync(directory);
    }
    const ports = [...this.servers.keys()];
    this.notes.set('ports', ports);
    this.notes.hold('handover', [receiver]);
    this.receive(receiver, ports);
    return { ports, spareSockets: this.spareSockets };
  }

  /** In place of `awaitHandover`, for a sandbox that an earlier runner made. Connections have waited meanwhile. */
  resume(): void {
    const ports = this.notes.get<number[]>('ports') ?? [];
    const [fds, [receiver] = []] = [this.notes.take('sockets'), this.notes.take('handover')];
    if (receiver !== undefined) this.receive(receiver, ports);
    for (const spare of fds?.slice(ports.length) ?? []) disconnect(spare);
    if (fds) this.take(fds, ports);
  }

  close(): void {
    this.isClosed = true;
    this.stopWaiting?.();
    for (const { server } of this.servers.values()) server.close();
    for (const fd of this.spare.splice(0)) closeSync(fd);
  }

  private receive(receiver: number, ports: readonly number[]): void {
    const timer = setInterval(() => {
      const fds = receiveDescriptors(receiver);
      if (fds) this.take(fds, ports);
    }, HANDOVER_POLL_MS);
    this.stopWaiting = () => {
      this.stopWaiting = undefined;
      clearInterval(timer);
      closeSync(receiver);
      this.notes.release('handover');
    };
  }

  private take(fds: readonly number[], ports: readonly number[]): void {
    this.notes.hold('sockets', fds);
    this.stopWaiting?.();
    for (const [index, fd] of fds.slice(0, ports.length).entries()) {
      // A port that this runner does not serve must refuse, and not leave its callers waiting.
      const server = this.servers.get(ports[index] ?? 0)?.server;
      if (server) server.listen({ fd });
      else {
        disconnect(fd);
        closeSync(fd);
      }
    }
    this.spare.push(...fds.slice(ports.length));
  }

  /** The same for each runner that takes the sandbox over. */
  portFor(name: string): number {
    return this.notes.once(`port of ${name}`, () => this.unusedPort());
  }

  private unusedPort(): number {
    while (this.servers.has(this.nextPort)) this.nextPort++;
    return this.nextPort++;
  }
}
