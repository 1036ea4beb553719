import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { RUN_ID } from '#domain/ids';
import { decodeEvent, type Envelope } from '#domain/run/envelope';
import { namesAFile, openArchive } from '../archive/open-archive.js';
import { openHistory } from '../client/history.js';
import { describeEvent } from '../output/event-line.js';
import type { Settings } from '../settings.js';

const FOLLOW_POLL_MS = 100;

export async function printEvents(settings: Settings, runOrFile: string, from: number, follow: boolean): Promise<void> {
  const format = (event: Envelope) => (settings.json ? JSON.stringify(event) : describeEvent(event));
  const pages = namesAFile(runOrFile)
    ? pagesOfFile(settings, runOrFile, from)
    : pagesOfRun(settings, runOrFile, from, follow);
  for await (const events of pages) {
    if (!process.stdout.write(events.map((event) => `${format(event)}\n`).join('')))
      await once(process.stdout, 'drain');
  }
}

async function* pagesOfFile(settings: Settings, file: string, from: number): AsyncGenerator<readonly Envelope[]> {
  for await (const page of (await openArchive(settings, file)).events())
    yield page.filter(({ seq }) => seq >= from).map(decodeEvent);
}

async function* pagesOfRun(
  settings: Settings,
  run: string,
  from: number,
  follow: boolean,
): AsyncGenerator<readonly Envelope[]> {
  const history = await openHistory(settings);
  // A whole id skips the fold, so that the events of a damaged run can still be looked at.
  const runId = RUN_ID.test(run) ? run : (await history.status({ run })).runId;
  for (let next = from; ;) {
    const { events, complete } = await history.events({ runId, from: next });
    yield events;
    next = (events.at(-1)?.seq ?? next - 1) + 1;
    if (complete || (events.length === 0 && !follow)) return;
    if (events.length === 0) await sleep(FOLLOW_POLL_MS);
  }
}
