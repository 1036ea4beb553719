import type { ProjectorApi } from '#contracts/messages/projector';
import { Refusal } from '#domain/refusals';
import type { Settings } from './settings.js';
import { route } from './gateway.js';
import { askItsServer } from './servers.js';

/** What the journal says of runs, live or ended. */
export type History = Pick<ProjectorApi, 'runs' | 'status' | 'events' | 'plan'>;

/** Reads the journal itself, so no server is needed, unless --url names one. */
export async function openHistory(settings: Settings): Promise<History> {
  const get = <Reply>(path: string) => askItsServer(settings, (gateway) => gateway.get<Reply>(path));
  if (settings.url !== undefined) {
    return {
      runs: ({ limit }) => get(route`/api/runs?limit=${limit}`),
      status: ({ run }) => get(route`/api/runs/${run}`),
      plan: ({ run }) => get(route`/api/runs/${run}/plan`),
      events: ({ runId, from }) => get(route`/api/runs/${runId}/events?from=${from}`),
    };
  }
  const [{ openReader }, { offlineProjector }] = await Promise.all([
    import('./journal.js'),
    import('../../../server/src/offline/projector.js'),
  ]);
  try {
    return offlineProjector(await openReader(settings));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      runs: () => Promise.resolve([]),
      status: () => Promise.reject(error),
      plan: () => Promise.reject(error),
      events: () => Promise.reject(error),
    };
  }
}
