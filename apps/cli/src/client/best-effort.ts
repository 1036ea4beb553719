import { setTimeout as sleep } from 'node:timers/promises';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';

/** A rejection handler for a request that only adds detail, and whose failure must not end the command. */
export function optional(what: string): (error: unknown) => undefined {
  return logFailure(serviceLog('belay'), what);
}

/** Waits, and resolves to false as soon as the signal aborts. */
export function sleepUnlessAborted(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
