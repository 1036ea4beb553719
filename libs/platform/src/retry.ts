import { sleep, type Clock } from '#domain/clock';
import { describeError } from './errors.js';
import { serviceLog, type Log, type LogLevel } from './log.js';
import { monotonicClock } from './system.js';

export interface RetryOptions {
  /** Names the work in the log, as in "Gave up on taking the tokens' lock". */
  readonly what: string;
  /** Measured on the clock from the first try, so slow tries count too. May be `Infinity`. */
  readonly forMs: number;
  /** The pause between two tries. */
  readonly everyMs: number;
  /** A shorter first pause, which doubles until it is `everyMs`. */
  readonly firstMs?: number;
  /** An error that fails this test is thrown at once. By default every error earns another try. */
  readonly retryIf?: (error: unknown) => boolean;
  /** Waits for a try that is under way at the deadline, for work that has an effect and a timeout of its own. */
  readonly finishLastTry?: boolean;
  readonly clock?: Clock;
  readonly log?: Log;
}

export class DeadlineExceeded extends Error {}

/** Tries until it succeeds or the deadline has passed, and then logs and throws the last error. Tries count from 1. */
export async function retry<Result>(
  attempt: (tries: number) => Result | Promise<Result>,
  { what, forMs, everyMs, firstMs = everyMs, retryIf, finishLastTry, clock = monotonicClock, log }: RetryOptions,
): Promise<Result> {
  const deadline = clock.now() + forMs;
  for (let tries = 1; ; tries++) {
    try {
      const work = attempt(tries);
      const isBounded = work instanceof Promise && !finishLastTry && forMs < Infinity;
      return await (isBounded ? withDeadline(work, deadline - clock.now(), clock) : work);
    } catch (error) {
      const isOverdue = error instanceof DeadlineExceeded;
      if (!isOverdue && retryIf?.(error) === false) throw error;
      if (isOverdue || clock.now() + everyMs >= deadline) {
        // With no time to try again there was nothing to give up.
        if (forMs > 0) (log ?? serviceLog('belay')).info(`Gave up on ${what}`, { tries, error: describeError(error) });
        throw error;
      }
      await sleep(clock, Math.min(everyMs, firstMs * 2 ** Math.min(tries - 1, 30)));
    }
  }
}

const NOT_YET = new Error('It had not happened by the deadline.');

/** Resolves to the probe's first result that is neither undefined nor false, or to undefined at the deadline. */
export function pollUntil<Result>(
  probe: () => Result | undefined | false | Promise<Result | undefined | false>,
  options: Omit<RetryOptions, 'retryIf'>,
): Promise<Result | undefined> {
  const attempt = async () => {
    const result = await probe();
    if (result === undefined || result === false) throw NOT_YET;
    return result;
  };
  return retry(attempt, { ...options, retryIf: (error) => error === NOT_YET }).catch((error: unknown) => {
    if (error === NOT_YET || error instanceof DeadlineExceeded) return undefined;
    throw error;
  });
}

/** Stops waiting after `ms`. The work itself goes on, so it may still have its effect. */
export function withDeadline<Result>(work: Promise<Result>, ms: number, clock = monotonicClock): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => reject(new DeadlineExceeded('No answer came in time.')));
    work.then(resolve, reject).finally(cancel);
  });
}

/** A rejection handler for work whose failure the caller can bear, which leaves the cause in the log. */
export function logFailure(log: Log, what: string, level: Exclude<LogLevel, 'error'> = 'debug') {
  return (error: unknown): undefined => {
    log[level](`${what} failed`, { error: describeError(error) });
    return undefined;
  };
}
