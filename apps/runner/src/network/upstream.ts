import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { LaunchSpec } from '#domain/launch';
import { addressOf, hostAndPort, type Destination } from '#domain/network';
import { fitsHost, normalHostPattern } from '#domain/policy/hosts';
import { Blocked } from './blocked.js';

export const PROXY_VARIABLE = /^(?:npm_config_)?(?:https?_|all_|ftp_|no_?)?proxy$/i;

/** The proxy that the user's own programs go through, as their variables name it. */
export class UpstreamProxies {
  private readonly forPlain: URL | undefined;
  private readonly forTunnels: URL | undefined;
  private readonly exempt: readonly string[];

  /** Throws if a proxy is named that Belay cannot use, rather than go round it. */
  constructor(env: LaunchSpec['env']) {
    const firstSet = (...names: string[]) =>
      names.flatMap((name) => [name, name.toUpperCase()]).find((name) => env[name]);
    const proxyIn = (name: string | undefined) => (name === undefined ? undefined : proxyUrl(name, env[name] ?? ''));
    this.forPlain = proxyIn(firstSet('http_proxy', 'https_proxy', 'all_proxy'));
    this.forTunnels = proxyIn(firstSet('https_proxy', 'http_proxy', 'all_proxy'));
    const entries = (env[firstSet('no_proxy') ?? ''] ?? '').split(/[\s,]+/);
    this.exempt = entries.flatMap(patternsOf).flatMap((pattern) => normalHostPattern(pattern) ?? []);
  }

  /** Undefined if no proxy is named. */
  get host(): string | undefined {
    return this.forTunnels?.host;
  }

  /** Loopback would be the proxy's own machine. */
  proxyFor({ host, port }: Destination, isPlain: boolean): URL | undefined {
    const isLoopback = host === 'localhost' || addressOf(host)?.range() === 'loopback';
    if (isLoopback || this.exempt.some((pattern) => fitsHost(pattern, { name: host, port, plain: true }))) return;
    return isPlain ? this.forPlain : this.forTunnels;
  }
}

/** In `no_proxy` a name covers its subdomains, with or without a dot before it. */
function patternsOf(entry: string): string[] {
  if (/^[\da-f]*:[\da-f]*:/i.test(entry)) return [entry.replace(/^[^/]*/, '[$&]')];
  const name = entry.replace(/^\*?\./, '');
  return [name, `*.${name}`];
}

/** The message leaves the value out, since it may hold a password. */
function proxyUrl(name: string, value: string): URL {
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(
    `${name} must be an http:// or https:// proxy, the only kinds that Belay can use for a confined agent. Set https_proxy to one, or unset ${name}.`,
  );
}

export function basicCredentials({ username, password }: URL): string | undefined {
  const decoded = (text: string) => new URLSearchParams(`is=${text.replaceAll(/[+&]/g, encodeURIComponent)}`).get('is');
  return username || password
    ? `Basic ${Buffer.from(`${decoded(username)}:${decoded(password)}`).toString('base64')}`
    : undefined;
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const credentials = basicCredentials(proxy);
  return credentials ? { 'proxy-authorization': credentials } : {};
}

/** Has the proxy at the other end of the socket connect it to the destination. */
export async function tunnelThrough(socket: Socket, proxy: URL, to: Destination, signal: AbortSignal): Promise<Socket> {
  const path = hostAndPort(to);
  const headers = { host: path, ...proxyHeaders(proxy) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket });
  try {
    const reply = await once(asking.on('error', () => undefined).end(), 'connect', { signal });
    const [{ statusCode = 0 }, , head] = reply as [IncomingMessage, Socket, Buffer];
    if (statusCode < 200 || statusCode > 299)
      throw new Blocked(`The upstream proxy ${proxy.host} answered ${statusCode} for ${path}.`, 502);
    socket.unshift(head);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
