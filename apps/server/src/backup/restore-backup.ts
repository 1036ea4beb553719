import type { Journal, StoredEvent } from '#journal';
import { GENESIS_HASH, link } from '#journal/port/chain';
import { openJournal, openJournalReader } from '#journal/open';
import { errorCode } from '#platform/errors';
import { Failure } from '#platform/failure';
import { entriesIn } from './backup-file.js';
import { restoreNotes } from './notes.js';
import { restorePatches } from './patches.js';
import { type StoreLocation, Stores } from './stores.js';

/** Well below what any store takes in one commit. */
const COMMIT_CHARS = 128 * 1024;

/** The last event of each run that the journal already holds. */
type Heads = ReadonlyMap<string, Pick<StoredEvent, 'seq' | 'hash'>>;

interface Contents {
  readonly runs: ReadonlyMap<string, { readonly events: number; readonly closedAtSeq: number | null }>;
  readonly tokens: string | undefined;
  readonly remembered: string | undefined;
}

/** The journal must be empty or hold only the start of this backup. It is only appended to, so a retry is safe. */
export async function restoreBackup(file: string, location: StoreLocation, warn: (message: string) => void) {
  const stores = new Stores(location, warn);
  const present = await headsIn(location.journal);
  const contents = await checkBackup(file, present);
  if (await stores.hasSupervisor()) {
    throw new Failure(
      'journal_in_use',
      'A supervisor is running, and would act on a run that is half restored. Stop it first.',
    );
  }
  const journal = await openJournal(location.journal);
  await copy(file, contents, present, journal).finally(() => journal.close());
  await restorePatches(file, location.data, contents.runs);
  await restoreNotes(file, location.data, warn);
  for (const [name, what] of [
    ['tokens', 'named tokens'],
    ['remembered', 'remembered rules'],
  ] as const) {
    const text = contents[name];
    if (text === undefined) continue;
    location.data.ensureExists();
    const document = await stores[name]();
    // What is here is newer, and may lack a token or a rule that was taken away since.
    await document.change((existing) => existing ?? text);
    if ((await document.read()) !== text) warn(`There are ${what} here already, so the backup's were left out.`);
  }

  const runs = [...contents.runs.values()];
  const live = runs.filter(({ closedAtSeq }) => closedAtSeq === null).length;
  const events = runs.reduce((sum, run) => sum + run.events, 0);
  return { runs: runs.length, live, events };
}

async function headsIn(where: string): Promise<Heads> {
  const heads = new Map<string, Pick<StoredEvent, 'seq' | 'hash'>>();
  const reader = await openJournalReader(where).catch((error: unknown) => {
    if (errorCode(error) !== 'journal_missing') throw error;
  });
  if (!reader) return heads;
  for (const { stream, seq } of await reader.findStreams('', Number.MAX_SAFE_INTEGER))
    heads.set(stream, { seq, hash: (await reader.read(stream, seq, 1))[0]?.hash ?? '' });
  await reader.close();
  return heads;
}

/** Reads the whole file before anything is written. */
async function checkBackup(file: string, present: Heads): Promise<Contents> {
  const runs = new Map<string, { events: number; closedAtSeq: number | null }>();
  const foreign = new Set(present.keys());
  let tokens: string | undefined;
  let remembered: string | undefined;
  let last = { seq: 0, hash: GENESIS_HASH };
  for await (const entry of entriesIn(file)) {
    if ('tokens' in entry) tokens = entry.tokens;
    else if ('remembered' in entry) remembered = entry.remembered;
    else if ('events' in entry) {
      if (entry.events > 0) runs.set(entry.run, entry);
      last = { seq: 0, hash: GENESIS_HASH };
    } else if ('body' in entry) {
      if (entry.seq !== last.seq + 1 || entry.hash !== link(last.hash, entry.body))
        throw new Failure(
          'backup_damaged',
          `${file} is damaged at event ${entry.seq} of ${entry.run}. Use another backup.`,
        );
      if (present.get(entry.run)?.hash === entry.hash) foreign.delete(entry.run);
      last = entry;
    }
  }
  const [example] = foreign;
  if (example === undefined) return { runs, tokens, remembered };
  throw new Failure(
    'journal_not_empty',
    `The journal has events that the backup lacks, as in the run ${example}, so nothing was restored. Restore into a new journal.`,
  );
}

async function copy(file: string, { runs }: Contents, present: Heads, journal: Journal): Promise<void> {
  let events: StoredEvent[] = [];
  let chars = 0;
  for await (const entry of entriesIn(file)) {
    if (!('body' in entry)) continue;
    const { run, ...event } = entry;
    const wanted = runs.get(run);
    if (!wanted || event.seq <= (present.get(run)?.seq ?? 0)) continue;
    events.push(event);
    chars += event.body.length;
    const closes = event.seq === wanted.closedAtSeq;
    if (!closes && event.seq < wanted.events && chars < COMMIT_CHARS) continue;
    if ((await journal.append(run, { events, closes })) === 'conflict')
      throw new Failure('journal_in_use', `Something else has written to the run ${run}. Stop it, and restore again.`);
    [events, chars] = [[], 0];
  }
}
