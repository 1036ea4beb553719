import { setTimeout as sleep } from 'node:timers/promises';
import type { ProjectorApi } from '#contracts/messages/projector';
import { Refusal } from '#domain/refusals';
import { serverPart } from './server-part.js';
import { gatewayAtUrl } from './servers.js';
import type { Settings } from './settings.js';

const FOLLOW_POLL_MS = 100;

/** Queries about runs, live or ended. */
export type History = Pick<ProjectorApi, 'runs' | 'status' | 'events' | 'plan'>;

/** Reads the journal itself, so no server is needed, unless --url names one. */
export async function openHistory(settings: Settings): Promise<History> {
  if (settings.url !== undefined) {
    const gateway = gatewayAtUrl(settings.url, settings);
    return {
      runs: ({ limit }) => gateway.get('/api/runs', { query: { limit } }),
      status: ({ run }) => gateway.get('/api/runs/{run}', { run }),
      plan: ({ run }) => gateway.get('/api/runs/{run}/plan', { run }),
      events: ({ runId, from }) => gateway.get('/api/runs/{run}/events', { run: runId, query: { from } }),
    };
  }
  const [{ openReader }, { Projector }, { serviceLog }] = await Promise.all([
    import('./journal.js'),
    serverPart('offlineProjector'),
    import('#platform/log'),
  ]);
  try {
    return new Projector(await openReader(settings), serviceLog('belay'));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // There is no journal yet, so there are no runs.
    const refuse = () => Promise.reject(error);
    return { runs: () => Promise.resolve([]), status: refuse, plan: refuse, events: refuse };
  }
}

/** A run's events from a `seq` on, a page at a time. With `follow` it waits for more until the run has ended. */
export async function* eventPages(history: History, runId: string, from = 1, follow = false) {
  for (let next = from; ;) {
    const { events, complete } = await history.events({ runId, from: next });
    yield events;
    next = (events.at(-1)?.seq ?? next - 1) + 1;
    if (complete || (events.length === 0 && !follow)) return;
    if (events.length === 0) await sleep(FOLLOW_POLL_MS);
  }
}
