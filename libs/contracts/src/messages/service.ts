import type { RefusalCode } from '#domain/refusals';

/** How to reach a service whose methods each take one request and give one reply. */
export interface Service<Api> {
  /** Its subjects are this address, a dot and a method's name. */
  readonly address: string;
  /** What a caller is told when no reply comes. */
  readonly unavailable: RefusalCode;
  /** How long a caller waits for each method's reply. */
  readonly timeoutsMs: Readonly<Record<keyof Api, number>>;
}
