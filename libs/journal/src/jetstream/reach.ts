import { readFileSync } from 'node:fs';
import { credsAuthenticator, type NodeConnectionOptions } from '@nats-io/transport-node';
import type { Address } from './address.js';

/** Where the servers are, and how to be let in. */
export function reachOptions({ servers, login, credsFile, tls, caFile, inbox }: Address) {
  return {
    servers,
    ...login,
    ...(credsFile && { authenticator: credsAuthenticator(readFileSync(credsFile)) }),
    ...(tls && { tls: caFile ? { caFile } : {} }),
    ...(inbox && { inboxPrefix: inbox }),
  } satisfies NodeConnectionOptions;
}
