import { resolve } from 'node:path';
import { findConfigFile, OWN_JETSTREAM } from '#config/config-file';
import { Refusal } from '#domain/refusals';
import type { JournalReader } from '#journal';
import { isJournalUrl, openJournalReader } from '#journal/open';
import { errorCode } from '#platform/errors';
import { Failure } from '#platform/failure';
import type { Settings } from './settings.js';

/** BELAY_JOURNAL. A path is made absolute, since it is passed to processes that run in other directories. */
export function journalInEnvironment(): string | undefined {
  const given = process.env.BELAY_JOURNAL;
  if (!given) return undefined;
  return given === OWN_JETSTREAM || isJournalUrl(given) ? given : resolve(given);
}

/** The journal that BELAY_JOURNAL or the config names, if either does. */
export async function chosenJournal(settings: Settings): Promise<string | undefined> {
  const named = journalInEnvironment();
  if (named !== undefined) return named;
  const file = findConfigFile(settings.config, process.env);
  // The config's parser is slow to load, and most configs name no journal.
  if (!file || !/journal/i.test(file.text)) return undefined;
  return (await import('#config/read-config')).readConfig(file.text, file.path).journal;
}

/** Where the journal is: as chosen, or as the data folder's server has it, or else in that folder. */
export async function journalOf(settings: Settings): Promise<string> {
  const { data } = settings;
  const where = (await chosenJournal(settings)) ?? data.sharedServer()?.journal ?? data.journalFile;
  if (where !== OWN_JETSTREAM) return where;
  if (settings.nats) return settings.nats;
  throw new Failure(
    'usage',
    `The journal is "${OWN_JETSTREAM}", and no NATS server is named. Set BELAY_NATS, or ask a gateway with --url.`,
  );
}

/** Refuses with `run_unknown` when there is no journal yet. */
export async function openReader(settings: Settings): Promise<JournalReader> {
  const where = await journalOf(settings);
  return openJournalReader(where).catch(async (error: unknown) => {
    if (errorCode(error) !== 'journal_missing') throw error;
    const lost = (await import('#archive/lost-journal')).refusalIfMissing(settings.data, where);
    throw lost ?? new Refusal('run_unknown', `There is no run yet in ${settings.data.path}.`);
  });
}
