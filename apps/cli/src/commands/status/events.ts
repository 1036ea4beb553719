import { checkedReader } from '#archive/checked-reader';
import { RUN_ID } from '#domain/ids';
import type { Envelope } from '#domain/run/model/envelope';
import { JournalDamaged } from '#journal';
import { Failure } from '#platform/failure';
import { isFileName, openArchive } from '../../client/archive/open-archive.js';
import { eventPages, openHistory } from '../../client/history.js';
import type { Settings } from '../../client/settings.js';
import { streamOut } from '../../output/print.js';
import { describeEvent } from './event-line.js';

export async function printEvents(settings: Settings, runOrFile: string, flags: { from: number; follow?: true }) {
  const from = Math.max(1, flags.from);
  const format = (event: Envelope) => (settings.json ? JSON.stringify(event) : describeEvent(event));
  const pages = isFileName(runOrFile)
    ? pagesOfFile(settings, runOrFile, from)
    : pagesOfRun(settings, runOrFile, from, flags.follow);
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

async function* pagesOfRun(settings: Settings, run: string, from: number, follow: boolean | undefined) {
  const history = await openHistory(settings);
  // A full id needs no look-up, which folds the run and so would fail on a damaged one.
  const runId = RUN_ID.test(run) ? run : (await history.status({ run })).runId;
  yield* eventPages(history, runId, from, follow);
}
