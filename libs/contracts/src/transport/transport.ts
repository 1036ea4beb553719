import type { ClientProxy, CustomTransportStrategy } from '@nestjs/microservices';

export interface NatsAddress {
  /** `nats://user:password@host:port`, with the hosts and options that a journal's URL may have. */
  readonly url: string;
  readonly prefix: string;
}

/** How services reach each other. The same controllers serve over NATS and inside one process. */
export interface Transport {
  /** Where dashboards can be served. Missing inside one process. */
  readonly nats?: NatsAddress;
  /** A server whose handlers' patterns are put under `address`. */
  server(address: string): CustomTransportStrategy;
  client(): ClientProxy;
  /** Has a connected client hear a subject. Missing inside one process, where there is nobody else to hear. */
  subscribe?(client: ClientProxy, subject: string, take: (news: unknown) => void): void;
  /** The subject of a pattern that already begins with its address. */
  subject(pattern: string): string;
  /** Whether an error proves that its request reached nobody. */
  wasNeverSent(error: unknown): boolean;
}
