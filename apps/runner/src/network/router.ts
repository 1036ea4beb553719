import { lookup } from 'node:dns/promises';
import { addressOf, destinationOfUrl, hostAndPort, hostFor, isPrivate, type Destination } from '#domain/network';
import { withDeadline } from '#platform/retry';
import type { ConnectionListener, ConnectionRequest } from '../ports/agent-process.js';
import { Blocked } from './blocked.js';
import { isThisMachine, USUAL_PORTS, type OwnPorts } from './own-ports.js';
import type { UpstreamProxies } from './upstream.js';

/** Behind an upstream proxy, a machine's own resolver may never answer for an outside name. */
const LOOKUP_BESIDE_PROXY_MS = 2000;
const PRIVATE_ADDRESSES_ASKED = 4;

/** How to reach a destination. The addresses have been checked, so they are dialled and no name is resolved again. */
export interface Route {
  readonly destination: Destination;
  readonly proxy: URL | undefined;
  /** The proxy if there is one, and otherwise the destination. */
  readonly firstHop: Destination;
  readonly addresses: readonly string[];
}

export interface RouteRequest {
  readonly destination: Destination;
  /** `chosen`: the user named it, so it may be private. `open`: it needs no prompt while it is not private. */
  readonly standing?: 'chosen' | 'open' | undefined;
  readonly ownCall?: ConnectionRequest['ownCall'];
  /** It is for plain HTTP, and not for a tunnel. */
  readonly isPlain?: boolean;
  readonly signal: AbortSignal;
}

export type FindRoute = (request: Pick<RouteRequest, 'destination' | 'isPlain' | 'signal'>) => Promise<Route>;

export interface RouterParts {
  readonly connections: ConnectionListener;
  readonly upstream: UpstreamProxies;
  readonly ownPorts: Pick<OwnPorts, 'known' | 'includeLocal'>;
  readonly resolve?: (name: string) => Promise<string[]>;
}

const resolveName = async (name: string) => (await lookup(name, { all: true })).map(({ address }) => address);

/** Decides whether and how a confined program's connection is made. It dials nothing itself. */
export class Router {
  constructor(private readonly parts: RouterParts) {}

  /** Rejects with `Blocked` if the connection must not be made. */
  async route(request: RouteRequest): Promise<Route> {
    const { destination, standing, ownCall, isPlain = false, signal } = request;
    // A name can itself carry data out, so it is resolved only once it is allowed.
    const spelledOut = addressOf(destination.host) !== undefined || destination.host === 'localhost';
    await this.refuseOwn(destination, spelledOut ? await this.addressesOf(destination.host) : []);
    if (!standing) await this.ask({ destination, ownCall, signal }, spelledOut);

    const proxy = this.parts.upstream.proxyFor(destination, isPlain);
    const found = proxy && standing ? [] : await this.lookUp(destination.host, proxy !== undefined);
    await this.refuseOwn(destination, found);
    const isTrusted = spelledOut || standing === 'chosen';
    const addresses = isTrusted ? found : await this.allowedAmong(found, request);
    const firstHop = proxy && destinationOfUrl(proxy);
    if (!firstHop) return { destination, proxy: undefined, firstHop: destination, addresses };
    const ofProxy = await this.lookUp(firstHop.host, false);
    await this.refuseOwn(firstHop, ofProxy);
    return { destination, proxy, firstHop, addresses: ofProxy };
  }

  private async ask(request: ConnectionRequest, spelledOut = false): Promise<void> {
    const { host } = request.destination;
    // Only the runner knows that a public address is this machine's.
    const isDisguised = spelledOut && !isPrivate(host) && isThisMachine(host);
    const answer = await this.parts.connections.ask(
      isDisguised ? { ...request, resolvedFrom: 'this machine' } : request,
    );
    if (answer.allowed) return;
    const place = hostAndPort(request.destination);
    const what = request.resolvedFrom ? `${request.resolvedFrom}, which is at ${place},` : place;
    throw new Blocked(`The connection to ${what} was not made. ${answer.message}`);
  }

  /** A name's public addresses, or if it has none the first private one that a second prompt allows. */
  private async allowedAmong(found: string[], { destination, signal }: RouteRequest): Promise<string[]> {
    const open = found.filter((host) => !isPrivate(host) && !isThisMachine(host));
    if (open.length > 0 || found.length === 0) return open;
    const refusals: unknown[] = [];
    for (const host of found.slice(0, PRIVATE_ADDRESSES_ASKED)) {
      try {
        await this.ask({ destination: { ...destination, host }, resolvedFrom: destination.host, signal });
        return [host];
      } catch (error) {
        refusals.push(error);
      }
    }
    throw refusals[0];
  }

  /** A public address may be shared with other sites, so there only Belay's own name is refused. */
  private async refuseOwn(destination: Destination, addresses: readonly string[]): Promise<void> {
    const { ownPorts } = this.parts;
    const atPort = ownPorts.known().filter(({ port }) => port === destination.port);
    const near = addresses.filter((host) => isPrivate(host) || isThisMachine(host));
    const own = near.length > 0 ? await Promise.all(atPort.map(({ host }) => this.lookUp(host, true))) : [];
    const isOwn =
      atPort.some(({ host }) => host === destination.host) ||
      (near.length > 0 && USUAL_PORTS.includes(destination.port)) ||
      own.flat().some((host) => near.includes(host)) ||
      (near.some(isThisMachine) && (own.flat().some(isThisMachine) || (await ownPorts.includeLocal(destination.port))));
    if (isOwn) throw new Blocked(`${hostAndPort(destination)} is Belay's own, and no confined program may reach it.`);
  }

  private async lookUp(host: string, mayFail: boolean): Promise<string[]> {
    if (mayFail) return withDeadline(this.addressesOf(host), LOOKUP_BESIDE_PROXY_MS).catch(() => []);
    const found = await this.addressesOf(host).catch(() => []);
    if (found.length === 0) throw new Blocked(`The name ${host} could not be resolved.`, 502);
    return found;
  }

  private async addressesOf(host: string): Promise<string[]> {
    if (host === 'localhost') return ['127.0.0.1', '[::1]'];
    const found = addressOf(host) ? [host] : await (this.parts.resolve ?? resolveName)(host);
    return [...new Set(found.flatMap((each) => addressOf(each) ?? []).map(hostFor))];
  }
}
