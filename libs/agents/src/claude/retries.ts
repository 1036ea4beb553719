import type { LaunchSpec } from '#domain/launch';

/** When each of Claude's ten retries is due, at the latest. Its waits double from 0.5 s to 32 s, plus at most 25%. */
const RETRIES_DUE_MS = [625, 1875, 4375, 9375, 19_375, 39_375, 79_375, 119_375, 159_375, 199_375];
/** For Claude to start, and for the requests themselves. */
const MARGIN_MS = 10_000;
/** A user who has set one of these has chosen how Claude retries. */
const RETRY_VARIABLES = ['CLAUDE_CODE_MAX_RETRIES', 'CLAUDE_CODE_RETRY_WATCHDOG'];

/**
 * Claude tells of a provider's error only after its last retry, a 401 included. So a task gets only the retries that end
 * before it would count as stalled, and fails with the class of that error.
 */
export function retryLimitEnv({ task, env }: LaunchSpec): LaunchSpec['env'] {
  if (!task || RETRY_VARIABLES.some((name) => env[name])) return {};
  const retries = RETRIES_DUE_MS.filter((dueMs) => dueMs + MARGIN_MS <= task.stallMs).length;
  return retries < RETRIES_DUE_MS.length ? { CLAUDE_CODE_MAX_RETRIES: String(retries) } : {};
}
