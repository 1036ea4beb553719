import type { Story } from '#archive/story';
import type { MomentAddress } from '../ui/moment-address.js';
import type { Moment } from './moments.js';

export function addressOf({ steps }: Story, { at, step }: Moment): MomentAddress {
  return { seq: steps[step]?.seq, afterMs: Math.round(at - (steps[step]?.at ?? at)) };
}

/** The index of the last of `moments` that is not after the address. */
export function positionOf({ steps }: Story, moments: readonly Moment[], address: MomentAddress): number {
  const { seq, afterMs = 0, agentId } = address;
  const own = seq === undefined ? steps.filter(({ agent }) => agent && agent.id === agentId) : [];
  const recording = own.findLast(({ agent }) => agent?.recording)?.agent?.recording;
  const lastWords = own.findLast(({ agent }) => agent?.turnEnded && agent.recording === recording) ?? own.at(-1);
  const step = steps.findLastIndex((each) => each.seq <= (seq ?? lastWords?.seq ?? Infinity));
  const until = (steps[step]?.at ?? 0) + afterMs;
  return Math.max(
    0,
    moments.findLastIndex((moment) => moment.step === step && moment.at <= until),
  );
}
