import { JournalRefused } from '../port/errors.js';

const URL_PARTS = /^(nats|tls):\/\/(?:([^/?#]*)@)?([^/?#@]+)\/?(?:\?([^#@]*))?$/i;
const HOST = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;
const OPTIONS = ['stream', 'replicas', 'creds', 'ca', 'monitor', 'inbox'];

export const DEFAULT_STREAM = 'BELAY';

export interface Address {
  /** Hosts and ports with no password, so they are safe to show. */
  readonly servers: string[];
  readonly login: { user?: string; pass?: string; token?: string };
  readonly tls: boolean;
  readonly stream: string;
  readonly replicas: number | undefined;
  readonly credsFile: string | undefined;
  readonly caFile: string | undefined;
  /** The prefix of the subjects on which this client gets replies. */
  readonly inbox: string | undefined;
  /** The HTTP monitoring addresses of the servers. */
  readonly monitors: readonly string[];
}

/** No refusal quotes the URL: where it is malformed, any part of it may be a password. */
export function parseAddress(url: string): Address {
  const [, scheme, userInfo, hosts = '', query] = URL_PARTS.exec(url) ?? [];
  const servers = hosts.split(',');
  if (!servers.every((server) => HOST.test(server))) {
    throw malformed('is not of the form nats://USER:PASSWORD@HOST:PORT,HOST:PORT. Percent-encode the password');
  }
  const options = new URLSearchParams(query);
  if ([...options.keys()].some((key) => !OPTIONS.includes(key))) {
    throw malformed(`has an unknown option. Use only ${OPTIONS.join(', ')}`);
  }
  const stream = options.get('stream') ?? DEFAULT_STREAM;
  if (!/^[\w-]{1,64}$/.test(stream)) throw malformed('has a bad stream name. Use up to 64 letters, digits, _ and -');
  const replicas = options.get('replicas');
  if (replicas !== null && !/^[1-5]$/.test(replicas)) throw malformed('has a bad number of replicas. Use 1 to 5');
  return {
    servers,
    login: loginOf(userInfo),
    tls: scheme?.toLowerCase() === 'tls' || options.has('ca'),
    stream,
    replicas: replicas === null ? undefined : Number(replicas),
    credsFile: options.get('creds') ?? undefined,
    caFile: options.get('ca') ?? undefined,
    inbox: options.get('inbox') ?? undefined,
    monitors: options.getAll('monitor'),
  };
}

function loginOf(userInfo: string | undefined): Address['login'] {
  if (!userInfo) return {};
  try {
    const [user, ...rest] = userInfo.split(':').map(decodeURIComponent);
    return rest.length > 0 ? { user, pass: rest.join(':') } : { token: user };
  } catch {
    throw malformed('has a stray % in its user or password. Write it as %25');
  }
}

function malformed(problem: string): JournalRefused {
  return new JournalRefused('journal_unusable', `The NATS URL ${problem}.`);
}
