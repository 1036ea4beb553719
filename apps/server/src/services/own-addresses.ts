import { outputsOf } from '#config/outputs';
import { destinationOf, destinationOfUrl, type Destination } from '#domain/network';
import type { NatsAddress } from '#messaging/transport/transport';
import type { ServerOptions } from './server-options.js';

const USUAL_PORTS: Readonly<Record<string, number>> = { nats: 4222, tls: 4222, kurrentdb: 2113 };
/** A NATS node that is set up as shipped also has these, for its routes and its monitoring. */
const OTHER_NATS_PORTS = [6222, 8222];

/** Every place at which this installation is known to serve, none of which a confined agent may reach. */
export function ownAddresses({ data, config, journal }: ServerOptions, nats: NatsAddress | undefined): Destination[] {
  const { url, otherUrls } = config.gateway;
  const gateways = [url ?? [], otherUrls, data.servers().map((server) => server.url)].flat();
  const metrics = outputsOf(config).scrapeAddress;
  return [
    ...gateways.flatMap((each) => destinationOfUrl(new URL(each)) ?? []),
    ...(metrics ? [{ host: 'localhost', port: metrics.port }] : []),
    ...[journal, nats?.url ?? ''].flatMap(serversIn),
  ];
}

/** The URL of a store may list several servers, which no URL parser takes. */
function serversIn(url: string): Destination[] {
  const [, scheme = '', servers = ''] = /^(\w+)[\w+]*:\/\/(?:[^?]*@)?([^/?]*)/.exec(url.toLowerCase()) ?? [];
  return servers.split(',').flatMap((server) => {
    const found = destinationOf(server) ?? destinationOf(`${server}:${USUAL_PORTS[scheme]}`);
    if (!found) return [];
    return [found, ...(found.port === USUAL_PORTS.nats ? OTHER_NATS_PORTS.map((port) => ({ ...found, port })) : [])];
  });
}
