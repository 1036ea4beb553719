import type { Commit } from './journal.js';

export interface Span {
  readonly first: number;
  readonly last: number;
}

/** The numbers that a commit covers. Throws for one that no store may take. */
export function spanOf({ events }: Commit): Span {
  const first = events[0]?.seq;
  if (first === undefined) throw new Error('A commit needs at least one event.');
  if (!Number.isSafeInteger(first) || first < 1 || events.some(({ seq }, index) => seq !== first + index)) {
    throw new Error("A commit's events must be numbered one after another, from 1 up.");
  }
  if (events.some(({ body }) => !body.isWellFormed())) {
    throw new Error('An event holds half of a surrogate pair, which cannot be stored byte for byte.');
  }
  return { first, last: first + events.length - 1 };
}
