import { readdirSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { addressOf, hostFor, type Destination } from '#domain/network';
import { ignoringErrors } from '#platform/errors';

const LISTENING = '0A';
/** The gateway's and the services' health checks, as they are shipped. A runner is not told where the others are. */
export const USUAL_PORTS: readonly number[] = [7420, 7421, 7422, 7423, 7424];

/** Whether a connection to this host stays on this machine. */
export function isThisMachine(host: string): boolean {
  const address = addressOf(host);
  if (!address) return host === 'localhost';
  if (['loopback', 'unspecified'].includes(address.range())) return true;
  const own = Object.values(networkInterfaces()).flatMap((list = []) =>
    list.flatMap((each) => addressOf(each.address) ?? []),
  );
  return own.map(hostFor).includes(host);
}

/** The ports at which Belay itself is served: those that the server knows of, and any that this process listens on. */
export class OwnPorts {
  /** By inode. Finding out reads a link for each open file, of which a runner may have thousands. */
  private ownsSocket = new Map<string, boolean>();

  /** `known` is asked each time, since servers come and go. */
  constructor(readonly known: () => readonly Destination[]) {}

  async includeLocal(port: number): Promise<boolean> {
    if (USUAL_PORTS.includes(port)) return true;
    if (this.known().some((own) => own.port === port && isThisMachine(own.host))) return true;
    const listening = await listeningSockets();
    const inodes = listening.filter((socket) => socket.port === port).map(({ inode }) => inode);
    if (inodes.some((inode) => !this.ownsSocket.has(inode))) {
      const links = readdirSync('/proc/self/fd').map((fd) => ignoringErrors(() => readlinkSync(`/proc/self/fd/${fd}`)));
      const open = new Set(links);
      this.ownsSocket = new Map(listening.map(({ inode }) => [inode, open.has(`socket:[${inode}]`)]));
    }
    return inodes.some((inode) => this.ownsSocket.get(inode));
  }
}

async function listeningSockets(): Promise<{ port: number; inode: string }[]> {
  // A kernel without IPv6 has no second table.
  const tables = [readFile('/proc/self/net/tcp', 'utf8'), readFile('/proc/self/net/tcp6', 'utf8').catch(() => '')];
  return (await Promise.all(tables))
    .flatMap((table) => table.split('\n'))
    .flatMap((line) => {
      const [, local = '', , state, , , , , , inode = ''] = line.trim().split(/\s+/);
      return state === LISTENING ? { port: parseInt(local.slice(-4), 16), inode } : [];
    });
}
