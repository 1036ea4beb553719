import { hash } from 'node:crypto';
import type { StoredEvent } from './journal.js';

/** What a stream's first event links to. */
export const GENESIS_HASH = '0'.repeat(64);

/** A stream's last event, or seq 0 with the genesis hash for an empty one. */
export type ChainEnd = Pick<StoredEvent, 'seq' | 'hash'>;

/** Anyone can check it: `printf %s "$previousHash$body" | sha256sum`. */
export function link(previousHash: string, body: string): string {
  return hash('sha256', previousHash + body);
}

export function chain(last: ChainEnd, bodies: readonly string[]): StoredEvent[] {
  let previous = last.hash;
  return bodies.map((body, index) => {
    previous = link(previous, body);
    return { seq: last.seq + index + 1, body, hash: previous };
  });
}
