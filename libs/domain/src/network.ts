import ipaddr from 'ipaddr.js';
import { CHOICES, type Question } from './question.js';

/** Where a confined program wants to connect. */
export interface Destination {
  /** A name in lower case and ASCII, or an IP address in its usual form. An IPv6 address is in brackets. */
  readonly host: string;
  readonly port: number;
}

export const PORT_MAX = 65_535;
const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[^\s:/?#@%\\[\]]+):(\d{1,5})$/i;
const NAME = /^(?=.{1,253}$)[\w-]+(?:\.[\w-]+)*$/;
/** A person can tell what these are for. The other ranges hold such things as a cloud's credential service. */
const EVERYDAY_RANGES: readonly string[] = ['loopback', 'private', 'uniqueLocal', 'carrierGradeNat'];

/** Reads `host:port`. Every spelling of one place, such as `0x7f.1` and `127.0.0.1`, gives the same destination. */
export function destinationOf(text: string): Destination | undefined {
  const [, written = '', digits] = HOST_AND_PORT.exec(text) ?? [];
  const port = Number(digits);
  if (!(port >= 1 && port <= PORT_MAX) || !URL.canParse(`http://${written}`)) return undefined;
  const name = new URL(`http://${written}`).hostname.replace(/\.$/, '');
  const address = addressOf(name);
  if (address) return { host: hostFor(address), port };
  return NAME.test(name) ? { host: name, port } : undefined;
}

export function destinationOfUrl({ hostname, port, protocol }: URL): Destination | undefined {
  return destinationOf(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
}

export const hostAndPort = ({ host, port }: Destination): string => `${host}:${port}`;

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Undefined for a name. An IPv4 address that is written as IPv6 comes back as IPv4. */
export function addressOf(host: string): Address | undefined {
  const bare = withoutBrackets(host);
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

export function hostFor(address: Address): string {
  return 'toRFC5952String' in address ? `[${address.toRFC5952String().replace(/%.*/, '')}]` : address.toString();
}

/** Whether the host is anything but an address of the open internet or a name that might have one. */
export function isPrivate(host: string): boolean {
  const address = addressOf(host);
  return address ? rangeOf(address) !== 'unicast' : host === 'localhost';
}

function rangeOf(address: Address): string {
  const bytes = address.toByteArray();
  // On a network with only IPv6, this prefix stands for the IPv4 address in its last four bytes.
  if (address.range() === 'rfc6052' && bytes.slice(4, 12).every((byte) => byte === 0))
    return ipaddr.fromByteArray(bytes.slice(12)).range() === 'unicast' ? 'unicast' : 'reserved';
  // IPv6 has handed out 2000::/3 alone, and the library calls much of the rest unicast.
  const isUnassigned = bytes.length > 4 && (bytes[0] ?? 0) >> 5 !== 1 && address.range() === 'unicast';
  return isUnassigned ? 'reserved' : address.range();
}

/**
 * The prompt for a connection. `resolvedFrom` is the name that led to this private address. Such a connection is high
 * risk, as is one to `localhost` or to an unusual range, and then nobody is asked unless a rule names the address.
 */
export function connectionQuestion(destination: Destination, resolvedFrom?: string): Question {
  const subject = hostAndPort(destination);
  const address = addressOf(destination.host);
  const isUnusual = isPrivate(destination.host) && !(address && EVERYDAY_RANGES.includes(rangeOf(address)));
  return {
    kind: 'network',
    summary: resolvedFrom ? `Connect to ${resolvedFrom}, at the private address ${subject}` : `Connect to ${subject}`,
    subject,
    exact: true,
    risk: resolvedFrom || isUnusual ? 'high' : 'unknown',
    choices: CHOICES,
    takesText: false,
    toolCall: null,
    screenDisagrees: false,
  };
}
