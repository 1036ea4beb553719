import type { ProjectorApi } from '#contracts/messages/projector';
import { Refusal } from '#domain/refusals';
import { serverPart } from './server-part.js';
import { gatewayAtUrl } from './servers.js';
import type { Settings } from './settings.js';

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
    return {
      runs: () => Promise.resolve([]),
      status: () => Promise.reject(error),
      plan: () => Promise.reject(error),
      events: () => Promise.reject(error),
    };
  }
}
