import { InvalidArgumentError } from 'commander';
import { parseDuration } from '#config/duration';

const DAYS_AGO = new Map([
  ['today', 0],
  ['yesterday', 1],
]);

/** An ISO 8601 date with a time, in milliseconds. Any other way to write a date is ambiguous. */
export function isoTime(text: string): number | undefined {
  const time = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/i.test(text) ? Date.parse(text.toUpperCase().replace(' ', 'T')) : NaN;
  const day = text.slice(0, 10);
  // `Date` would take 31 February for a day in March.
  return !Number.isNaN(time) && new Date(day).toISOString().startsWith(day) ? time : undefined;
}

/** Parses one end of a period. A day counts whole, and what names no zone is local time. */
export function periodEdge(edge: 'start' | 'end', now = new Date()): (given: string) => number {
  return (given) => {
    const text = given.trim().toLowerCase();
    const today = [now.getFullYear(), now.getMonth() + 1, now.getDate()]
      .map((part) => `${part}`.padStart(2, '0'))
      .join('-');
    const daysAgo = DAYS_AGO.get(text);
    const midnight = isoTime(`${daysAgo === undefined ? text : today}T00:00`);
    if (midnight !== undefined) {
      const day = new Date(midnight);
      return day.setDate(day.getDate() - (daysAgo ?? 0) + (edge === 'end' ? 1 : 0));
    }
    const ago = parseDuration(text);
    const clock = /^\d?\d:\d\d/.test(text) ? `${today}T${text.replace(/^\d:/, '0$&')}` : text;
    const time = ago === undefined ? isoTime(clock) : now.getTime() - ago;
    if (time !== undefined) return time;
    throw new InvalidArgumentError(
      'It must be a date (2030-01-31), a time (09:30 or 2030-01-31T09:30:00Z), today, yesterday, or a duration such as 24h.',
    );
  };
}
