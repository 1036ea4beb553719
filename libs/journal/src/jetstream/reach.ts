import { readFileSync } from 'node:fs';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { credsAuthenticator, type NodeConnectionOptions } from '@nats-io/transport-node';
import type { Address } from './address.js';

/** The connection options for an address: servers, credentials and TLS. `seen` is called with each server's certificate. */
export function reachOptions(
  { servers, login, credsFile, tls, caFile, inbox }: Address,
  seen?: (certificate: PeerCertificate) => void,
) {
  return {
    servers,
    ...login,
    ...(credsFile && { authenticator: credsAuthenticator(readFileSync(credsFile)) }),
    ...(tls && { tls: { ...(caFile && { caFile }), ...identityCheck(servers, seen) } }),
    ...(inbox && { inboxPrefix: inbox }),
  } satisfies NodeConnectionOptions;
}

/** The client checks a server that it reached by IP address against the name "localhost", so the URL's hosts are tried too. */
function identityCheck(servers: readonly string[], seen?: (certificate: PeerCertificate) => void): object {
  const hosts = servers.map((server) => server.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
  return {
    checkServerIdentity(name: string, certificate: PeerCertificate) {
      seen?.(certificate);
      if (hosts.some((host) => !checkServerIdentity(host, certificate))) return undefined;
      return checkServerIdentity(name === 'localhost' ? (hosts[0] ?? name) : name, certificate);
    },
  };
}
