import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';
import { openJournalReader } from '#journal/open';
import { readVerified } from '#journal/read-verified';
import { describeError } from '#platform/errors';
import { backupLines, type Entry } from './backup-file.js';
import { noteEntries } from './notes.js';
import { patchEntries, runsWithPatches } from './patches.js';
import { type StoreLocation, Stores } from './stores.js';

type Totals = Record<'runs' | 'live' | 'events' | 'damaged', number>;
type Warn = (message: string) => void;

/** The lines of a backup, read from the journal as they are taken. The totals are complete after the last line. */
export async function takeBackup(location: StoreLocation, warn: Warn) {
  const reader = await openJournalReader(location.journal);
  const stores = new Stores(location, warn);
  const tokens = await (await stores.tokens()).read();
  const remembered = await (await stores.remembered()).read().catch((error: unknown) => {
    warn(`The remembered rules cannot be read (${describeError(error)}), so this backup lacks them.`);
    return undefined;
  });
  // Each run is copied up to its head as listed here, which is the end of a commit whatever is appended meanwhile.
  const heads = (await reader.findStreams('', Number.MAX_SAFE_INTEGER)).toReversed();
  const patched = runsWithPatches(
    location.data,
    heads.map(({ stream }) => stream),
  );
  const notes = await noteEntries(location.data, warn);
  const totals = { runs: 0, live: 0, events: 0, damaged: 0 };
  async function* entries(): AsyncGenerator<Entry> {
    if (tokens !== undefined) yield { tokens };
    if (remembered !== undefined) yield { remembered };
    yield* notes;
    for (const head of heads) yield* entriesOf(reader, head, totals, warn);
    for (const run of patched) yield* patchEntries(location.data, run);
    await reader.close();
  }
  const needsVersion2 = remembered !== undefined || patched.size > 0 || notes.length > 0;
  return { lines: backupLines(entries(), { needsVersion2 }), totals };
}

/** One damaged run must not cost the backup of all the others. */
async function* entriesOf(reader: JournalReader, head: StreamHead, totals: Totals, warn: Warn): AsyncGenerator<Entry> {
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
      warn(`${describeError(error)} This backup keeps only the ${events} events before that.`);
      totals.damaged++;
    }
    // The copy is marked as ended, so that no supervisor resumes a run whose last events are missing.
    closedAtSeq = Math.min(closedAtSeq ?? events, events);
  }
  yield { run, events, closedAtSeq };
  totals.runs += Number(events > 0);
  totals.live += Number(closedAtSeq === null);
  totals.events += events;
}
