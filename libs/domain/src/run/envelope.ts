import type { RunEvent } from './events.js';

export const EVENT_VERSION = 1;

export interface Stamp {
  readonly runId: string;
  readonly seq: number;
  readonly id: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
}

/** An event as everyone outside the supervisor sees it. */
export type Envelope = RunEvent & {
  readonly runId: string;
  readonly seq: number;
  readonly id: string;
  readonly v: number;
  /** ISO 8601, in UTC. */
  readonly at: string;
  readonly hash: string;
};

export function encodeEvent({ type, data }: RunEvent, { runId, seq, id, at }: Stamp): string {
  return JSON.stringify({ runId, seq, id, type, v: EVENT_VERSION, at: new Date(at).toISOString(), data });
}

export function decodeEvent({ body, hash }: { readonly body: string; readonly hash: string }): Envelope {
  const event = JSON.parse(body) as Envelope;
  if (event.v > EVENT_VERSION) {
    throw new Error(`Event ${event.seq} of run ${event.runId} was written by a newer Belay. Upgrade to read it.`);
  }
  return Object.assign(event, { hash });
}
