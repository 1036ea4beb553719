import { JournalRefused } from '../port/errors.js';

const URL_PARTS = /^(?:kurrentdb|esdb)(\+discover)?:\/\/([^:/?#@]+:[^:/?#@]+@)?([^/?#@]+)\/?(?:\?([^#@]*))?$/;
const HOST = /^[\w.-]+(?::\d{1,5})?$/;
const CLIENT_OPTIONS = [
  ...['tls', 'tlsVerifyCert', 'tlsCAFile', 'userCertFile', 'userKeyFile', 'connectionName', 'defaultDeadline'],
  ...['maxDiscoverAttempts', 'discoveryInterval', 'gossipTimeout', 'keepAliveInterval', 'keepAliveTimeout'],
];

export interface Address {
  /** For the client. It holds the password. */
  readonly connectionString: string;
  readonly login: { readonly username: string; readonly password: string } | undefined;
  /** Holds no password, so it is safe to show. */
  readonly hosts: string;
  /** What the names of the journal's streams begin with. */
  readonly name: string;
}

/** Checked here first, because the client prints the whole string, with its password, for an option it does not know. */
export function parseAddress(url: string): Address {
  const [, discover = '', login = '', hosts = '', query = ''] = URL_PARTS.exec(url) ?? [];
  if (!hosts.split(',').every((host) => HOST.test(host))) {
    throw malformed('is not of the form kurrentdb://USER:PASSWORD@HOST:PORT,HOST:PORT. Percent-encode the password');
  }
  let name = 'belay';
  const options: string[] = [];
  for (const option of query.split('&').filter(Boolean)) {
    const [key = '', value = ''] = option.toLowerCase().split('=');
    if (key === 'stream') name = option.slice('stream='.length);
    else if (CLIENT_OPTIONS.some((known) => known.toLowerCase() === key)) options.push(option);
    else if (key !== 'nodepreference') {
      throw malformed(`has an unknown option. Use only stream, ${CLIENT_OPTIONS.join(', ')}`);
    } else if (value !== 'leader') throw malformed('prefers a node that may be behind. Remove nodePreference');
  }
  if (!/^\w{1,64}$/.test(name)) throw malformed('has a bad stream name. Use up to 64 letters, digits and _');
  options.push('nodePreference=leader');
  return {
    connectionString: `kurrentdb${discover}://${login}${hosts}?${options.join('&')}`,
    login: login ? decoded(login) : undefined,
    hosts,
    name,
  };
}

function decoded(login: string): Address['login'] {
  try {
    const [username = '', password = ''] = login.slice(0, -1).split(':').map(decodeURIComponent);
    return { username, password };
  } catch {
    throw malformed('has a % in its user or password that starts no escape. Write it as %25');
  }
}

export function malformed(problem: string): JournalRefused {
  return new JournalRefused('journal_unusable', `The journal's KurrentDB connection string ${problem}.`);
}
