import type { Step } from '#domain/projections/playback-steps';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const IN_FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export function formatOffset(ms: number): string {
  const tenths = Math.max(0, Math.floor(ms / 100));
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

/** The small line above an event's text. */
export function stepCaption({ seq, at, agent }: Step, startedAt: number): string {
  return [`#${seq}`, CLOCK.format(at), `+${formatOffset(at - startedAt)}`, agent?.id].filter(Boolean).join(' · ');
}

/** With the date and the zone, since a run can last for days and be read anywhere. */
export function momentCaption(seq: number | undefined, at: number): string {
  return `Event ${seq ?? 1} · ${IN_FULL.format(at)}`;
}
