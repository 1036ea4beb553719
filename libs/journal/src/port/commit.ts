import type { Commit } from './journal.js';

export interface Span {
  readonly first: number;
  readonly last: number;
}

/** The sequence numbers of a commit's first and last event. Throws if the commit is not valid in every store. */
export function spanOf({ events }: Commit): Span {
  const first = events[0]?.seq;
  if (first === undefined) throw new Error('A commit needs at least one event.');
  if (!Number.isSafeInteger(first) || first < 1 || events.some(({ seq }, index) => seq !== first + index)) {
    throw new Error("A commit's events must be numbered one after another, from 1 up.");
  }
  if (events.some(({ body }) => !body.isWellFormed() || body.includes('\0'))) {
    throw new Error(
      'An event holds a NUL character or half of a surrogate pair, which cannot be stored byte for byte.',
    );
  }
  return { first, last: first + events.length - 1 };
}
