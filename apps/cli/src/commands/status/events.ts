import { setTimeout as sleep } from 'node:timers/promises';
import { checkedReader } from '#archive/checked-reader';
import { RUN_ID } from '#domain/ids';
import type { Envelope } from '#domain/run/model/envelope';
import { JournalDamaged } from '#journal';
import { Failure } from '#platform/failure';
import { isFileName, openArchive } from '../../client/archive/open-archive.js';
import { openHistory } from '../../client/history.js';
import type { Settings } from '../../client/settings.js';
import { streamOut } from '../../output/stream-out.js';
import { describeEvent } from './event-line.js';

const FOLLOW_POLL_MS = 100;

export async function printEvents(settings: Settings, runOrFile: string, from: number, follow: boolean): Promise<void> {
  const format = (event: Envelope) => (settings.json ? JSON.stringify(event) : describeEvent(event));
  const pages = isFileName(runOrFile)
    ? pagesOfFile(settings, runOrFile, from)
    : pagesOfRun(settings, runOrFile, from, follow);
  for await (const events of pages) await streamOut(events.map((event) => `${format(event)}\n`).join(''));
}

async function* pagesOfFile(settings: Settings, file: string, from: number): AsyncGenerator<readonly Envelope[]> {
  const archive = await openArchive(settings, file);
  const read = checkedReader(archive.runId);
  const intact: Envelope[] = [];
  try {
    for await (const page of archive.events()) {
      for (const stored of page) {
        const event = read(stored);
        if (event.seq >= from) intact.push(event);
      }
      yield intact.splice(0);
    }
  } catch (error) {
    yield intact;
    if (!(error instanceof JournalDamaged)) throw error;
    throw new Failure(
      error.code,
      `Event ${error.seq} of ${file} was changed or is missing, so nothing is shown from there on. Get an intact copy of the run.`,
    );
  }
}

async function* pagesOfRun(
  settings: Settings,
  run: string,
  from: number,
  follow: boolean,
): AsyncGenerator<readonly Envelope[]> {
  const history = await openHistory(settings);
  // A full id needs no look-up, which folds the run and so would fail on a damaged one.
  const runId = RUN_ID.test(run) ? run : (await history.status({ run })).runId;
  for (let next = from; ;) {
    const { events, complete } = await history.events({ runId, from: next });
    yield events;
    next = (events.at(-1)?.seq ?? next - 1) + 1;
    if (complete || (events.length === 0 && !follow)) return;
    if (events.length === 0) await sleep(FOLLOW_POLL_MS);
  }
}
