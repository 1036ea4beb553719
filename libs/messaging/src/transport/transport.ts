import type { CustomTransportStrategy } from '@nestjs/microservices';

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
  connection(): Connection;
}

/** The calling side of a transport. Each pattern begins with its address. */
export interface Connection {
  open(): Promise<void>;
  request(pattern: string, request: object, timeoutMs: number): Promise<unknown>;
  /** Whether an error from `ask` proves that its request reached nobody. */
  wasNeverSent(error: unknown): boolean;
  emit(pattern: string, news: object): void;
  /** Missing inside one process, where there is nobody else to hear. */
  subscribe?(pattern: string, take: (news: unknown) => void): void;
  close(): Promise<void>;
}
