import { PAGE_ITEMS_MAX } from '#domain/limits';
import { UsageEntries } from '#domain/projections/usage-entries';
import { groupOf, modelsInWords, omissionsOf, USAGE_COLUMNS } from '#domain/projections/views/describe-usage';
import type { UnreadableRun } from '#domain/projections/views/run-listing';
import { usageReport, type UsageReport, type UsageSelection } from '#domain/projections/views/usage-report';
import { usageView, type UsageView } from '#domain/projections/views/usage-view';
import { displayLine } from '#domain/redaction/display';
import type { UsageGroup } from '#domain/run/model/usage';
import { explainingWait, openSearch, type Period, periodQuery } from '../../client/search.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printNotice } from '../../output/print.js';
import { printTable } from '../../output/table.js';

const NAME_CHARS = 100;

type Found = UsageReport & { readonly unreadable?: readonly UnreadableRun[] };

/** Resolves to whether every run could be read. */
export async function showUsage(
  settings: Settings,
  runOrFile: string | undefined,
  { by = runOrFile === undefined ? 'run' : 'agent', ...period }: Period & { readonly by?: UsageGroup },
): Promise<boolean> {
  const zone = by === 'day' ? new Intl.DateTimeFormat().resolvedOptions().timeZone : undefined;
  const selection = { by, zone, ...periodQuery(period) };
  const found = await (runOrFile === undefined
    ? inAllRuns(settings, selection)
    : inRun(settings, runOrFile, selection));
  const { rows, unreadable = [] } = found;
  if (settings.json) rows.forEach(printJson);
  else if (rows.length === 0) printNotice('No agent that calls a model has run in that time.');
  else await printReport(found, by);
  for (const run of unreadable) printNotice(`Run ${run.runId} was counted only in part. ${run.message}`);
  return unreadable.length === 0;
}

async function printReport({ rows, total }: UsageReport, by: UsageGroup): Promise<void> {
  type Line = UsageView & { readonly name: string };
  const lines: Line[] = rows.map((row) => ({ ...row, name: displayLine(groupOf(row), NAME_CHARS) }));
  await printTable(rows.length > 1 ? [...lines, { ...total, name: 'Total', models: [] }] : lines, {
    [by.toUpperCase()]: ({ name }: Line) => name,
    ...Object.fromEntries(Object.entries(USAGE_COLUMNS).map(([heading, cell]) => [heading.toUpperCase(), cell])),
    ...(by !== 'model' && { MODEL: modelsInWords }),
  });
  omissionsOf(total).forEach((omission) => printNotice(omission));
}

async function inRun(settings: Settings, runOrFile: string, selection: UsageSelection): Promise<Found> {
  const [{ foldArchive }, { openArchive }] = await Promise.all([
    import('#archive/archive'),
    import('../../client/archive/open-archive.js'),
  ]);
  const entries = new UsageEntries();
  await foldArchive(await openArchive(settings, runOrFile), [entries]);
  return usageReport(entries.all, selection);
}

async function inAllRuns(settings: Settings, selection: UsageSelection): Promise<Found> {
  const search = await openSearch(settings);
  let found: Found & { readonly more: boolean } = { rows: [], total: usageView([]), more: true };
  while (search && found.more) {
    const page = await explainingWait(search.usage({ ...selection, from: found.rows.length, limit: PAGE_ITEMS_MAX }));
    found = { ...page, rows: [...found.rows, ...page.rows] };
  }
  return found;
}
