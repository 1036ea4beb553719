import type { ListRunsQuery } from '#contracts/api/parameters';
import type { ProjectorApi } from '#contracts/messages/projector';
import type { RunListing } from '#domain/projections/views/run-listing';
import { Refusal } from '#domain/refusals';

/** The plain list of the newest runs is also had from a projector that has no index, or is still building it. */
export function listRuns(projector: ProjectorApi, query: ListRunsQuery): Promise<readonly RunListing[]> {
  const { limit, ...filters } = query;
  return searchRuns(projector, query).catch((error: unknown) => {
    if (Object.keys(filters).length > 0) throw error;
    return projector.runs({ limit });
  });
}

async function searchRuns(projector: ProjectorApi, query: ListRunsQuery): Promise<readonly RunListing[]> {
  const { runs, isCut, unread } = await projector.searchRuns(query);
  if (unread > 0) throw new Refusal('index_unavailable');
  if (!isCut) return runs;
  const rest = { ...query, before: runs.at(-1)?.runId, limit: query.limit - runs.length };
  return [...runs, ...(await searchRuns(projector, rest))];
}
