import type { IndexApi } from '#contracts/messages/projector';
import type { IndexGaps, ListRunsQuery } from '#contracts/messages/search';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { RunListing, UnreadableRun } from '#domain/projections/views/run-listing';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { printNotice } from '../output/print.js';
import type { Gateway } from './gateway.js';
import { serverPart } from './server-part.js';
import { gatewayAtUrl } from './servers.js';
import type { Settings } from './settings.js';

const SLOW_MS = 2000;

/** Queries over all runs. Each waits until the index has read them. */
export type Search = Pick<IndexApi, 'searchActions' | 'searchRuns' | 'usage'>;

/** A period as the flags give it, in milliseconds. */
export interface Period {
  readonly since?: number | undefined;
  readonly until?: number | undefined;
}

export function periodQuery({ since, until }: Period): { since?: string; until?: string } {
  if ((since ?? -Infinity) >= (until ?? Infinity)) throw new Failure('usage', '--since must be before --until.');
  const iso = (ms: number) => new Date(Math.max(0, ms)).toISOString();
  return { ...(since !== undefined && { since: iso(since) }), ...(until !== undefined && { until: iso(until) }) };
}

/** The data folder's own index, so no server is needed. Undefined if there is no journal yet. */
export async function openIndex(settings: Settings): Promise<IndexApi | undefined> {
  const [{ journalOf, openReader }, server] = await Promise.all([import('./journal.js'), serverPart('offlineIndex')]);
  try {
    return await server.openIndex(settings.data, await journalOf(settings), await openReader(settings));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

export async function openSearch(settings: Settings): Promise<Search | undefined> {
  return settings.url === undefined ? openIndex(settings) : searchAt(gatewayAtUrl(settings.url, settings));
}

/** Tells someone at a terminal why the answer is slow to come. */
export function explainingWait<Result>(answer: Promise<Result>): Promise<Result> {
  const explain = () =>
    process.stderr.isTTY && printNotice('Reading new runs into the index. Later searches are quick.');
  const timer = setTimeout(explain, SLOW_MS);
  return answer.finally(() => clearTimeout(timer));
}

/** Newest first, with the runs among them that cannot be read to their end. */
export async function findRuns(search: Search | undefined, query: ListRunsQuery) {
  const runs: RunListing[] = [];
  const unreadable = new Map<string, UnreadableRun>();
  while (search && runs.length < query.limit) {
    const limit = Math.min(query.limit - runs.length, PAGE_ITEMS_MAX);
    const page = await explainingWait(search.searchRuns({ ...query, limit, before: runs.at(-1)?.runId }));
    runs.push(...page.runs);
    for (const run of page.unreadable) unreadable.set(run.runId, run);
    if (page.runs.length < limit && !page.isCut) break;
  }
  return { runs, unreadable: [...unreadable.values()] };
}

/** A server waits some seconds for its index before it answers with a part. */
async function whole<Found extends IndexGaps>(ask: () => Promise<Found>): Promise<Found> {
  for (;;) {
    const found = await ask();
    if (found.unread === 0) return found;
  }
}

function searchAt(gateway: Gateway): Search {
  return {
    searchActions: (query) => whole(() => gateway.get('/api/actions', { query })),
    usage: (query) => whole(() => gateway.get('/api/usage', { query })),
    async searchRuns(query) {
      const runs = await gateway.get('/api/runs', { query });
      const { match, outcome, since, until, before } = query;
      if (!(match ?? outcome ?? since ?? until ?? before) || runs.every((run) => run.outcome))
        return { runs, isCut: false, unread: 0, unreadable: [] };
      if (before === undefined) throw new Failure('usage', 'That server cannot search its runs. Upgrade it.');
      printNotice(`That server lists only its newest ${PAGE_ITEMS_MAX} runs.`);
      return { runs: [], isCut: false, unread: 0, unreadable: [] };
    },
  };
}
