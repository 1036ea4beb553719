import { describeError } from '#platform/errors';
import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';
import { openJournalReader } from '#journal/open';
import { readVerified } from '#journal/read-verified';
import { backupLines, type Entry } from './backup-file.js';
import { homeOf } from './stores.js';
import { tell } from '../../../cli/src/output/print.js';
import { reportWritten, writeWhole } from '../../../cli/src/output/whole-file.js';
import type { Settings } from '../../../cli/src/client/settings.js';

interface Tally {
  runs: number;
  live: number;
  events: number;
  damaged: number;
}

/** Resolves to whether every run was whole. */
export async function backup(settings: Settings, file: string, prefix: string): Promise<boolean> {
  const home = await homeOf(settings, prefix);
  const reader = await openJournalReader(home.journal);
  const tokens = await (await home.tokens()).read();
  // Each run is copied up to where it ended at this look, which is the end of a commit whatever is appended meanwhile.
  const heads = (await reader.findStreams('', Number.MAX_SAFE_INTEGER)).toReversed();
  const tally = { runs: 0, live: 0, events: 0, damaged: 0 };
  async function* entries(): AsyncGenerator<Entry> {
    if (tokens !== undefined) yield { tokens };
    for (const head of heads) yield* entriesOf(reader, head, tally);
  }
  const target = await writeWhole(file, backupLines(entries()), {
    source: home.journal,
    dataFolder: settings.data.path,
  });
  await reader.close();
  const inWords = `Wrote ${target.name}. Runs: ${tally.runs}, of which live: ${tally.live}. Events: ${tally.events}.`;
  reportWritten(target, settings.json, { file: target.name, ...tally }, inWords);
  return tally.damaged === 0;
}

/** One damaged run must not cost the backup of all the others. */
async function* entriesOf(reader: JournalReader, head: StreamHead, tally: Tally): AsyncGenerator<Entry> {
  const { stream: run } = head;
  let { closedAtSeq } = head;
  let events = 0;
  try {
    for await (const page of readVerified(reader, run)) {
      for (const { seq, body, hash } of page.filter((event) => event.seq <= head.seq)) {
        yield { run, seq, body, hash };
        events = seq;
      }
      if (events === head.seq) break;
    }
    if (events < Math.max(head.seq, closedAtSeq ?? 0)) throw new JournalDamaged('journal_gap', run, events + 1);
  } catch (error) {
    if (!(error instanceof JournalDamaged)) throw error;
    const wasPruned = !(await reader.findStreams(run, 1)).some(({ stream }) => stream === run);
    if (wasPruned) events = 0;
    else {
      tell(`${describeError(error)} This one keeps only the ${events} events before that.`);
      tally.damaged++;
    }
    // No supervisor may carry on from a history that has lost its end.
    closedAtSeq = Math.min(closedAtSeq ?? events, events);
  }
  yield { run, events, closedAtSeq };
  tally.runs += Number(events > 0);
  tally.live += Number(closedAtSeq === null);
  tally.events += events;
}
