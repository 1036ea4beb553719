import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Archive } from '#archive/archive';
import { exportedRun } from '#archive/exported-run';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import type { Gateway } from '../gateway.js';
import { findRuns, openSearch } from '../search.js';
import { askOwningServer } from '../servers.js';
import type { Settings } from '../settings.js';

let scratch: string | undefined;

/** A run of the server that --url names. It is fetched whole, so that it is verified here and the server need not be trusted. */
export function fetchedRun(settings: Settings, run: string): Promise<Archive> {
  return askOwningServer(settings, (gateway) => fetchRun(gateway, run));
}

/** The runs share one scratch file, so each can be read only until the next is asked for. */
export async function* fetchedRuns(settings: Settings): AsyncGenerator<Archive, void> {
  const { runs } = await findRuns(await openSearch(settings), { limit: Infinity });
  for (const { runId } of runs.toReversed()) yield await fetchedRun(settings, runId);
}

export async function fetchRun(gateway: Gateway, run: string): Promise<Archive> {
  const file = join(scratchFolder(), 'run.belay');
  const response = await gateway.stream('/api/runs/{run}/export', { run });
  await pipeline(response, createWriteStream(file)).catch((error: unknown) => {
    throw new Failure(
      'export_failed',
      `The export of run ${run} broke off (${describeError(error)}). Check that its runner is up.`,
    );
  });
  return exportedRun(file);
}

function scratchFolder(): string {
  if (scratch !== undefined) return scratch;
  const folder = (scratch = mkdtempSync(join(tmpdir(), 'belay-run-')));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
