import { request } from '../server/api.js';
import type { LoadSegment } from './cast-player.js';

/** How much output comes with a run's story. The rest is fetched a segment at a time. */
export const INLINE_BYTES = 2 ** 20;

export function fetchedSegments(run: string): LoadSegment {
  return (name, segment) => request('GET /api/runs/{run}/recordings/{name}', { run, name, query: { segment } });
}
