import { errorCode } from '#platform/errors';
import type { Journal, StoredEvent } from '#journal';
import { GENESIS_HASH, link } from '#journal/chain';
import { openJournal, openJournalReader } from '#journal/open';
import { entriesIn } from './backup-file.js';
import { type Home, homeOf } from './stores.js';
import { Failure } from '#platform/failure';
import { printResult, tell } from '../../../cli/src/output/print.js';
import type { Settings } from '../../../cli/src/client/settings.js';

/** Well below what any store takes in one commit. */
const COMMIT_CHARS = 128 * 1024;

type Ends = ReadonlyMap<string, Pick<StoredEvent, 'seq' | 'hash'>>;

interface Contents {
  readonly runs: ReadonlyMap<string, { readonly events: number; readonly closedAtSeq: number | null }>;
  readonly tokens: string | undefined;
}

/** Only ever appends, to a journal that holds nothing but the start of this backup, so it can be run again after a failure. */
export async function restore(settings: Settings, file: string, prefix: string): Promise<void> {
  const home = await homeOf(settings, prefix);
  const present = await endsIn(home.journal);
  const contents = await check(file, present);
  if (await home.hasSupervisor()) {
    throw new Failure(
      'journal_in_use',
      'A supervisor is running, and would act on a run that is half restored. Stop it first.',
    );
  }
  const journal = await openJournal(home.journal);
  await copy(file, contents, present, journal).finally(() => journal.close());
  if (contents.tokens !== undefined) await restoreTokens(settings, home, contents.tokens);

  const runs = [...contents.runs.values()];
  const live = runs.filter(({ closedAtSeq }) => closedAtSeq === null).length;
  const events = runs.reduce((sum, run) => sum + run.events, 0);
  const inWords = `Restored ${file}. Runs: ${runs.length}, of which live: ${live}. Events: ${events}.`;
  printResult(settings.json, { file, runs: runs.length, live, events }, inWords);
  if (live > 0)
    tell(
      'If a supervisor ran after this backup was taken, restart the runners before you start one: their agents have moved on.',
    );
}

async function endsIn(where: string): Promise<Ends> {
  const ends = new Map<string, Pick<StoredEvent, 'seq' | 'hash'>>();
  const reader = await openJournalReader(where).catch((error: unknown) => {
    if (errorCode(error) !== 'journal_missing') throw error;
  });
  if (!reader) return ends;
  for (const { stream, seq } of await reader.findStreams('', Number.MAX_SAFE_INTEGER))
    ends.set(stream, { seq, hash: (await reader.read(stream, seq, 1))[0]?.hash ?? '' });
  await reader.close();
  return ends;
}

/** Reads the whole file before anything is written. */
async function check(file: string, present: Ends): Promise<Contents> {
  const runs = new Map<string, { events: number; closedAtSeq: number | null }>();
  const foreign = new Set(present.keys());
  let tokens: string | undefined;
  let last = { seq: 0, hash: GENESIS_HASH };
  for await (const entry of entriesIn(file)) {
    if ('tokens' in entry) tokens = entry.tokens;
    else if ('events' in entry) {
      if (entry.events > 0) runs.set(entry.run, entry);
      last = { seq: 0, hash: GENESIS_HASH };
    } else {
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
  if (example === undefined) return { runs, tokens };
  throw new Failure(
    'journal_not_empty',
    `The journal has events that the backup lacks, as in the run ${example}, so nothing was restored. Restore into a new journal.`,
  );
}

async function copy(file: string, { runs }: Contents, present: Ends, journal: Journal): Promise<void> {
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

async function restoreTokens({ data }: Settings, home: Home, tokens: string): Promise<void> {
  data.create(() => undefined);
  const document = await home.tokens();
  await document.change((own) => own ?? tokens);
  if ((await document.read()) !== tokens) tell("There are named tokens here already, so the backup's were left out.");
}
