import type { Turn } from '#domain/steps';

/** How long one piece of long work may hold the thread. */
export const TURN_MS = 3;

const waiting: (() => void)[] = [];

/** Runs the work after all that asked before it. One runs in each round of the event loop, however many wait. */
export function inTurn(work: () => void): void {
  if (waiting.push(work) === 1) setImmediate(runFirst);
}

function runFirst(): void {
  const work = waiting.shift();
  if (waiting.length > 0) setImmediate(runFirst);
  work?.();
}

/** For long work on a thread that has more to do. */
export function takingTurns(): Turn {
  let since = performance.now();
  return () =>
    performance.now() - since < TURN_MS
      ? undefined
      : new Promise<void>(inTurn).then(() => void (since = performance.now()));
}

export async function finishInTurns(steps: Iterator<unknown>): Promise<void> {
  const turn = takingTurns();
  while (!steps.next().done) await turn();
}
