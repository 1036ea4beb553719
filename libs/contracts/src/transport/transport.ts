import type { ClientProxy, CustomTransportStrategy } from '@nestjs/microservices';

/** How services reach each other. The same controllers serve over NATS and inside one process. */
export interface Transport {
  /** A server whose handlers' patterns are put under `address`. */
  server(address: string): CustomTransportStrategy;
  client(): ClientProxy;
  /** The subject of a pattern that already begins with its address. */
  subject(pattern: string): string;
  /** Whether an error proves that its request reached nobody. */
  wasNeverSent(error: unknown): boolean;
}
