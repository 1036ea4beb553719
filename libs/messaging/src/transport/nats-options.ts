import type { NodeConnectionOptions } from '@nats-io/transport-node';
import { parseAddress } from '#journal/jetstream/address';
import { reachOptions } from '#journal/jetstream/reach';
import { inboxPrefix } from '#contracts/subjects';
import type { NatsAddress } from './transport.js';

export function connectionOptions({ url, prefix }: NatsAddress, service: string) {
  return {
    ...reachOptions(parseAddress(url)),
    name: `belay-${service}`,
    inboxPrefix: inboxPrefix(prefix, service),
    // By default a service gives up on an absent broker and exits.
    maxReconnectAttempts: -1,
    waitOnFirstConnect: true,
    // By default the client gives up after two refused logins, as from a node that restarted with outdated users.
    ignoreAuthErrorAbort: true,
    reconnectTimeWait: 200,
    // A node that lost power closes no socket, so only unanswered pings show that it is gone.
    pingInterval: 5000,
  } satisfies NodeConnectionOptions;
}
