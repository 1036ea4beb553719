import { setImmediate as nextTurn } from 'node:timers/promises';

/** How long one piece of long work may hold the thread. */
const TURN_MS = 4;

/** For long work on a thread that has more to do. Await the returned function often: it lets others run when it is time. */
export function takingTurns(): () => Promise<void> | undefined {
  let since = performance.now();
  return () =>
    performance.now() - since < TURN_MS ? undefined : nextTurn().then(() => void (since = performance.now()));
}
