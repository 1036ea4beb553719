import type { CustomTransportStrategy } from '@nestjs/microservices';

export interface NatsAddress {
  /** `nats://user:password@host:port`, with the hosts and options that a journal's URL may have. */
  readonly url: string;
  readonly prefix: string;
}

export type TransportServer = CustomTransportStrategy & { readonly isInProcess?: true };

/** The request provably reached nobody, so sending it again cannot repeat its effect. */
export class Unreachable extends Error {}

/** How services reach each other. The same controllers serve over NATS and inside one process. */
export interface Transport {
  /** Missing when all services share one process. */
  readonly nats?: NatsAddress;
  /** A server whose handlers' patterns are put under `address`. */
  server(address: string): TransportServer;
  connection(): Connection;
}

/** The calling side of a transport. Each pattern begins with its address. */
export interface Connection {
  open(): Promise<void>;
  /** Rejects with `Unreachable` only when that is certain. After any other error the request may have had its effect. */
  request(pattern: string, request: object, timeoutMs: number): Promise<unknown>;
  emit(pattern: string, event: object): void;
  /** Receives what other processes emit, so it is missing when all services share one process. */
  subscribe?(pattern: string, listener: (event: unknown) => void): void;
  close(): Promise<void>;
}
