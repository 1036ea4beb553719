import type { AuditEntry } from '#domain/projections/audit/entry';
import { type EntryCounts, COUNTED_FIELDS, EntryCounter } from '#domain/projections/audit/entry-counter';
import { displayLine } from '#domain/redaction/display';
import { Failure } from '#platform/failure';
import type { Settings } from '../../client/settings.js';
import { paint, printLine, printNotice, streamOut } from '../../output/print.js';
import { FileSource } from './file-source.js';
import { csv, type Format, jsonLine, table } from './formats.js';
import { newest } from './newest.js';
import { withRotated } from './relayer-files.js';
import { describeIssue, type Issue, type Source } from './source.js';

const WARNINGS_MAX = 5;
const ISSUES_MAX = 1_000;
const LINE_CHARS_MAX = 1_000;

interface Scope {
  readonly path?: string;
  readonly run?: string;
  readonly rotated: boolean;
}

interface Filter extends Scope {
  readonly agent?: string;
  readonly kind?: string;
}

export async function showAudit(
  settings: Settings,
  file: string | undefined,
  flags: Filter & { limit: number; csv?: true },
) {
  if (flags.csv && settings.json) throw new Failure('usage', 'Choose one of --csv and --json.');
  const format: Format = settings.json ? (entries) => entries.map(jsonLine) : flags.csv ? csv() : table();
  await withSource(openSource(settings, file, flags), async (source) => {
    const all = matching(source, flags);
    let shown = 0;
    for await (const entries of flags.limit > 0 ? [await newest(all, flags.limit, source.inOrder)] : all) {
      shown += entries.length;
      await write(await format(entries));
    }
    if (shown === 0) await write(await format([]));
    if (settings.json) return;
    if (shown === 0) printNotice('No entry matches.');
    else if (shown === flags.limit) printNotice(`These are the last ${shown}. --limit 0 shows all.`);
  });
}

export function showAuditStats(settings: Settings, file: string | undefined, flags: Filter): Promise<void> {
  return withSource(openSource(settings, file, flags), async (source) => {
    const counter = new EntryCounter();
    for await (const entries of matching(source, flags)) for (const entry of entries) counter.add(entry);
    const { stats } = counter;
    await write(
      settings.json ? [jsonLine({ path: source.path, ...stats })] : statsInWords(source.path, stats).map(safe),
    );
  });
}

export function verifyAudit(settings: Settings, file: string | undefined, flags: Scope): Promise<void> {
  return withSource(openSource(settings, file, flags), async (source) => {
    const issues: Issue[] = [];
    let found = 0;
    const verified = await source.verify((issue) => ++found <= ISSUES_MAX && issues.push(issue));
    const passed = found === 0;
    if (!passed) process.exitCode = 1;
    if (settings.json) {
      printLine(jsonLine({ path: source.path, ...verified, passed, issues, total_issues: found }));
      return;
    }

    await write([...issues.map(describeIssue), ...verified.notes].map(safe));
    if (found > issues.length) printLine(`There are ${found - issues.length} more issues.`);
    const { valid_lines: valid, total_lines: total, total_runs: runs } = verified;
    const counts = `${valid} of ${total} ${source instanceof FileSource ? 'lines' : 'events'} are valid`;
    const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
    printLine(`${verdict}: ${counts}, in ${runs} ${runs === 1 ? 'run' : 'runs'} of ${safe(source.path)}.`);
  });
}

async function withSource(opening: Promise<Source>, use: (source: Source) => Promise<void>): Promise<void> {
  const source = await opening;
  await use(source).finally(() => source.close?.());
}

async function openSource(settings: Settings, file: string | undefined, scope: Scope): Promise<Source> {
  const { path = file, run, rotated } = scope;
  if (file !== undefined && scope.path !== undefined)
    throw new Failure('usage', 'Name the file once, with --path or without.');
  if (path !== undefined) {
    const files = rotated ? await withRotated(path) : [path];
    if (files[0] !== path) printNotice(safe(`Reading the rotated files too, from ${files[0]} on.`));
    return FileSource.open(path, files, run);
  }
  if (settings.url === undefined) return (await import('./journal-source.js')).JournalSource.open(settings, run);
  throw new Failure(
    'usage',
    '`belay audit` reads the journal itself, not a server. Leave out --url, and run it where the journal is.',
  );
}

/** Goes on past what cannot be read, but then the command fails, since its result is incomplete. */
async function* matching(source: Source, { agent, kind }: Filter): AsyncGenerator<readonly AuditEntry[]> {
  let skipped = 0;
  const warn = (issue: Issue, harmless = false) => {
    if (!harmless) process.exitCode = 1;
    if (++skipped <= WARNINGS_MAX) printNotice(safe(`Skipped ${describeIssue(issue)}`));
  };
  const matches = (entry: AuditEntry) =>
    (kind === undefined || entry.kind === kind) && (agent === undefined || entry.agent_id?.toLowerCase() === agent);
  for await (const entries of source.entries(warn)) yield entries.filter(matches);
  if (skipped > WARNINGS_MAX) printNotice(`Skipped ${skipped - WARNINGS_MAX} more. \`belay audit verify\` lists them.`);
}

function statsInWords(path: string, stats: EntryCounts): string[] {
  const row = (label: string, value: string | number | null) => `${label.padEnd(32)} ${value ?? '-'}`;
  return [
    row('Journal', path),
    row('Entries', stats.total_entries),
    row('Runs', stats.runs_count),
    row('Sessions', stats.sessions_count),
    row('Sensitive entries', stats.sensitive_count),
    row('First', stats.first_timestamp),
    row('Last', stats.last_timestamp),
    ...Object.entries(COUNTED_FIELDS).flatMap(([counter, field]) => {
      const counts = Object.entries(stats[counter as keyof typeof COUNTED_FIELDS]).sort(
        ([, one], [, other]) => other - one,
      );
      return counts.length > 0
        ? ['', `Entries by ${field}`, ...counts.map(([name, count]) => row(`  ${name}`, count))]
        : [];
    }),
  ];
}

function safe(line: string): string {
  return displayLine(line, LINE_CHARS_MAX);
}

async function write(lines: readonly string[]): Promise<void> {
  if (lines.length > 0) await streamOut(`${lines.join('\n')}\n`);
}
