import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { FoundActions, SearchActionsQuery } from '#contracts/messages/search';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { ActionView } from '#domain/projections/views/action-view';
import { nameOf } from '#domain/projections/views/names-file';
import { ignoringErrors } from '#platform/errors';
import { Failure } from '#platform/failure';
import { explainingWait, openSearch, type Period, periodQuery } from '../../client/search.js';
import type { Settings } from '../../client/settings.js';
import { printNotice, streamOut } from '../../output/print.js';
import * as formats from './action-formats.js';

type Filter = Period & Omit<SearchActionsQuery, keyof Period | 'limit'>;
type Print = (actions: readonly ActionView[]) => Promise<void>;

/** What a listing leaves out. */
interface Omissions {
  readonly hasOlder: boolean;
  readonly isIncomplete?: boolean;
}

/** Resolves to whether every run could be read. */
export async function listActions(
  settings: Settings,
  runOrFile: string | undefined,
  { limit = 0, csv, ...flags }: Filter & { readonly limit?: number; readonly csv?: true },
): Promise<boolean> {
  if (csv && settings.json) throw new Failure('usage', 'Choose one of --csv and --json.');
  const { file, dir, match = file && nameOf(file) } = flags;
  if (file !== undefined && nameOf(resolve(file)) === '')
    throw new Failure('usage', '--file must name a file or folder.');
  const onThisMachine = (path: string) => (settings.url === undefined ? realPath(resolve(path)) : resolve(path));
  const filter = {
    ...flags,
    ...(dir && { dir: onThisMachine(dir) }),
    ...(file && /^(?:\/|\.\.?(?:\/|$))/.test(file) && { file: onThisMachine(file) }),
  };
  const query = { ...filter, since: undefined, until: undefined, ...periodQuery(filter) };

  const isAcrossRuns = runOrFile === undefined;
  const format = settings.json
    ? formats.json(settings, isAcrossRuns)
    : csv
      ? formats.csv(settings)
      : formats.table(isAcrossRuns, match);
  let shown = 0;
  const print: Print = async (actions) => {
    shown += actions.length;
    const lines = await format(actions);
    if (lines.length > 0) await streamOut(`${lines.join('\n')}\n`);
  };
  const { hasOlder, isIncomplete } = await (isAcrossRuns
    ? printFromIndex(settings, query, limit, print)
    : printFromRun(settings, runOrFile, filter, limit, print));

  if (settings.json) return !isIncomplete;
  if (hasOlder) printNotice(`These are the latest ${limit}. There are more.`);
  if (shown === 0) printNotice(noneInWords(flags, isAcrossRuns));
  else if (isAcrossRuns && !csv) printNotice('`belay replay RUN --at SEQ` shows the moment of each.');
  return !isIncomplete;
}

function noneInWords(filter: Filter, isAcrossRuns: boolean): string {
  if (Object.keys(filter).length === 0) return isAcrossRuns ? 'No run has any actions.' : 'This run has no actions.';
  const hint = ' An agent may have named a file by another path, which --file finds.';
  return `No action matches.${filter.match?.includes('/') ? hint : ''}`;
}

/** Agents' folders are journaled with their links resolved. The file itself may be a link, or gone. */
function realPath(path: string): string {
  const folder = ignoringErrors(() => realpathSync(`${path}/`));
  return folder ?? join(realPath(dirname(path)), basename(path));
}

async function printFromIndex(
  settings: Settings,
  query: Omit<SearchActionsQuery, 'limit'>,
  limit: number,
  print: Print,
): Promise<Omissions> {
  const search = await openSearch(settings);
  const order = limit > 0 ? 'newest' : 'oldest';
  const newest: ActionView[] = [];
  let page: FoundActions | undefined;
  while (search && page?.next !== null && newest.length < (limit || Infinity)) {
    const size = Math.min(PAGE_ITEMS_MAX, (limit || Infinity) - newest.length);
    page = await explainingWait(search.searchActions({ ...query, order, from: page?.next, limit: size }));
    if (limit > 0) newest.push(...page.actions);
    else await print(page.actions);
  }
  await print(newest.reverse());
  for (const run of page?.unreadable ?? []) printNotice(`Run ${run.runId} was searched only in part. ${run.message}`);
  return { hasOlder: Boolean(page?.next), isIncomplete: Boolean(page?.unreadable.length) };
}

async function printFromRun(
  settings: Settings,
  runOrFile: string,
  filter: Filter,
  limit: number,
  print: Print,
): Promise<Omissions> {
  const [{ readActions }, { openArchive }] = await Promise.all([
    import('#archive/actions'),
    import('../../client/archive/open-archive.js'),
  ]);
  let found = 0;
  let newest: ActionView[] = [];
  await readActions(await openArchive(settings, runOrFile), filter, async (batch) => {
    found += batch.length;
    if (limit === 0) await print(batch);
    else newest = [...newest, ...batch].sort((one, other) => one.seq - other.seq).slice(-limit);
  });
  await print(newest);
  return { hasOlder: limit > 0 && found > limit };
}
