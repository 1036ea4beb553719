import type { DecisionCounts, Statistics } from '#domain/projections/views/statistics';
import { duration } from './format.js';

const HOUR_MS = 3_600_000;
const HOUR = new Intl.DateTimeFormat(undefined, { hour: 'numeric' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** One bar of a chart, with a count for each of its series. */
export interface Column {
  readonly label: string;
  readonly counts: readonly number[];
}

export const DECISIONS: readonly { readonly key: keyof DecisionCounts; readonly name: string }[] = [
  { key: 'allowedByPolicy', name: 'Allowed by policy' },
  { key: 'allowedByPerson', name: 'Allowed by a person' },
  { key: 'deniedByPolicy', name: 'Denied by policy' },
  { key: 'deniedByPerson', name: 'Denied by a person' },
  { key: 'typed', name: 'Typed' },
];

export const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);

/** A column an hour if `days` is 1, or else a column a day in local time. The first may cover only part of a day. */
export function decisionColumns({ hours }: Statistics, days: number, now: number): Column[] {
  const periodOf = (at: number) => (days === 1 ? at : new Date(at).setHours(0, 0, 0, 0));
  const byHour = new Map(hours.map((hour) => [Date.parse(hour.at), hour]));
  const last = Math.max(Math.floor(now / HOUR_MS) * HOUR_MS, ...byHour.keys());
  const periods = new Map<number, number[]>();
  for (let at = Math.min(last - days * 24 * HOUR_MS, ...byHour.keys()); at <= last; at += HOUR_MS) {
    const before = periods.get(periodOf(at));
    periods.set(
      periodOf(at),
      DECISIONS.map(({ key }, index) => (before?.[index] ?? 0) + (byHour.get(at)?.[key] ?? 0)),
    );
  }
  return [...periods].map(([at, counts]) => ({ label: (days === 1 ? HOUR : DAY).format(at), counts }));
}

export function waitColumns({ waits }: Statistics): Column[] {
  return waits.map(({ upToMs, count }, index) => ({
    label: upToMs === null ? `> ${duration(waits[index - 1]?.upToMs ?? 0)}` : `≤ ${duration(upToMs)}`,
    counts: [count],
  }));
}

/** The column that holds the middle count. */
export function median(columns: readonly Column[]): Column | undefined {
  const totals = columns.map(({ counts }) => sum(counts));
  const all = sum(totals);
  return all === 0 ? undefined : columns.find((_, index) => sum(totals.slice(0, index + 1)) >= all / 2);
}
