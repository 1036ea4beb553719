import { Refusal } from '../../refusals.js';
import type { RunEvent } from './events.js';

/** Takes an event of one version to the next. */
export type Upgrade = (event: { readonly type: string; readonly data: object }) => { type: string; data: object };

/**
 * Stored events never change, since their hashes cover them. A change to an event's meaning adds a step here: the
 * first takes version 1 to 2, and so on. Readers then see only the newest shapes.
 */
const UPGRADES: readonly Upgrade[] = [];

export const EVENT_VERSION = UPGRADES.length + 1;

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
  /** On the last event of a run, and on any that is added after it. */
  readonly seal?: { readonly key: string; readonly signature: string };
  readonly hash: string;
};

export function encodeEvent({ type, data }: RunEvent, { runId, seq, id, at }: Stamp): string {
  return JSON.stringify({ runId, seq, id, type, v: EVENT_VERSION, at: new Date(at).toISOString(), data });
}

export function decodeEvent(stored: { readonly body: string; readonly hash: string }): Envelope {
  const event = JSON.parse(stored.body) as Envelope;
  return Object.assign(event.v === EVENT_VERSION ? event : upgraded(event, UPGRADES), { hash: stored.hash });
}

export function upgraded(event: Envelope, upgrades: readonly Upgrade[]): Envelope {
  const v = upgrades.length + 1;
  if (!(event.v >= 1 && event.v <= v)) {
    throw new Refusal(
      'journal_too_new',
      `Event ${event.seq} of run ${event.runId} has version ${event.v}, and this Belay reads up to ${v}. Upgrade Belay.`,
    );
  }
  const newest = upgrades.slice(event.v - 1).reduce<Parameters<Upgrade>[0]>((older, upgrade) => upgrade(older), event);
  return { ...event, ...newest, v } as Envelope;
}
