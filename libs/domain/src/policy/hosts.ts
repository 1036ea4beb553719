import ipaddr from 'ipaddr.js';
import { addressOf, destinationOf, destinationOfUrl, hostFor, isPrivate, PORT_MAX } from '../network.js';
import type { PromptKind, Risk } from '../question.js';

export interface Host {
  readonly name: string;
  readonly port: number | undefined;
  /** Every URL parser finds this same host in the address. */
  readonly plain: boolean;
}

const PATTERN = /^(\*\.?|)([^\s*/:@]*|\[[\da-f:.]+\])(?::(\d{1,5})|\/(\d{1,3}))?$/i;

/** The host of a URL or of a bare name, in lower case and ASCII. */
export function hostOf(address: string): Host | undefined {
  const url = /^[a-z][a-z\d+.-]*:\/\//i.test(address) ? address : `https://${address}`;
  if (!URL.canParse(url)) return undefined;
  const parsed = new URL(url);
  const [, authority = ''] = /^[^/]*\/\/([^/?#]*)/.exec(url) ?? [];
  const plain = /^https?:$/.test(parsed.protocol) && authority !== '' && !/[\\@%]/.test(authority) && !/\s/.test(url);
  return { name: parsed.hostname.toLowerCase().replace(/\.$/, ''), port: destinationOfUrl(parsed)?.port, plain };
}

/** The host that a fetch or a connection is about. */
export function hostIn({ kind, text }: { readonly kind: PromptKind; readonly text: string }): Host | undefined {
  if (kind !== 'network') return kind === 'fetch' ? hostOf(text) : undefined;
  const destination = destinationOf(text);
  return destination && { name: destination.host, port: destination.port, plain: true };
}

/** A pattern in the form in which it is matched. Undefined if it is none. */
export function normalHostPattern(written: string): string | undefined {
  const [whole, wildcard = '', given = '', port, bits] = PATTERN.exec(written) ?? [];
  if (whole === undefined || (wildcard === '*') !== (given === '')) return undefined;
  if (port !== undefined && (Number(port) < 1 || Number(port) > PORT_MAX)) return undefined;
  const name = hostOf(given)?.name ?? given;
  if (bits === undefined) return `${wildcard}${name}${port === undefined ? '' : `:${Number(port)}`}`;
  const address = wildcard === '' ? addressOf(name) : undefined;
  return address && Number(bits) <= address.toByteArray().length * 8 ? `${hostFor(address)}/${bits}` : undefined;
}

export function fitsHost(pattern: string, { name, port }: Host): boolean {
  const [, wildcard, wanted = '', wantedPort, bits] = PATTERN.exec(pattern) ?? [];
  if (wantedPort !== undefined && Number(wantedPort) !== port) return false;
  if (bits === undefined) return wildcard === '*' || (wildcard ? name.endsWith(`.${wanted}`) : name === wanted);
  const [address, range] = [addressOf(name), addressOf(wanted)];
  if (address instanceof ipaddr.IPv4) return range instanceof ipaddr.IPv4 && address.match(range, Number(bits));
  return address !== undefined && range instanceof ipaddr.IPv6 && address.match(range, Number(bits));
}

/** The host of a connection that only a rule which names it can allow. A machine's own public address is high risk. */
export function privateHostIn(part: Parameters<typeof hostIn>[0], risk: Risk): Host | undefined {
  const host = part.kind === 'network' ? hostIn(part) : undefined;
  return host && (isPrivate(host.name) || risk === 'high') ? host : undefined;
}

/** A wildcard does not name a host, and a range does. */
export function namesHost(patterns: readonly string[] | undefined, host: Host): boolean {
  return patterns?.some((pattern) => !pattern.startsWith('*') && fitsHost(pattern, host)) ?? false;
}
