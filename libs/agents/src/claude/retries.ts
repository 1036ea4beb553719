import type { LaunchSpec } from '#domain/launch';

/** The waits of Claude's ten retries. It adds up to a quarter to each. */
const WAITS_MS = [500, 1000, 2000, 4000, 8000, 16_000, 32_000, 32_000, 32_000, 32_000].map((ms) => ms * 1.25);
/** For Claude to start, and for the requests themselves. */
const MARGIN_MS = 10_000;
const OWN_CHOICE = ['CLAUDE_CODE_MAX_RETRIES', 'CLAUDE_CODE_RETRY_WATCHDOG'];

/**
 * Claude tells of a provider's error only after its last retry, a 401 included. So a task gets only the retries that end
 * before it would count as stalled, and fails with the class of that error.
 */
export function retryLimit({ task, env }: LaunchSpec): LaunchSpec['env'] {
  if (!task || OWN_CHOICE.some((name) => env[name])) return {};
  let leftMs = task.stallMs - MARGIN_MS;
  const fitting = WAITS_MS.findIndex((ms) => (leftMs -= ms) < 0);
  return fitting < 0 ? {} : { CLAUDE_CODE_MAX_RETRIES: String(fitting) };
}
