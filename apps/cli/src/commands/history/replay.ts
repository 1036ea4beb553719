import { type Archive, foldArchive } from '#archive/archive';
import { DeliveryHistories } from '#domain/projections/delivery-histories';
import { pipe, type Projection } from '#domain/projections/projection';
import { durationInWords, timeline, type TimelineEntry } from '#domain/projections/timeline';
import { describeCoverage } from '#domain/projections/views/describe-coverage';
import { describeStatus } from '#domain/projections/views/describe-status';
import { runSnapshot } from '#domain/projections/views/views';
import { displayLine } from '#domain/redaction/display';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { Failure } from '#platform/failure';
import { openArchive } from '../../client/archive/open-archive.js';
import { screenOf } from '../../client/archive/screen-of.js';
import type { Settings } from '../../client/settings.js';
import { paint, printJson, printLine } from '../../output/print.js';
import { Progress } from '../../output/progress.js';
import { promptCard } from '../../output/prompt-card.js';
import { printTable } from '../../output/table.js';
import { spendColumns } from '../../output/spend-columns.js';

export type Moment = { readonly seq: number } | { readonly time: number } | { readonly afterStartMs: number };

interface ReplayFlags {
  readonly html?: string;
  readonly at?: Moment;
  readonly screen?: string;
}

const COLOURS = { plain: undefined, asks: 'yellow', allowed: 'green', denied: 'red', trouble: 'bold' } as const;

/** Prints a run as a timeline, or as it stood at one moment. It only folds events, and has no effect on the run. */
export async function replayRun(
  settings: Settings,
  runOrFile: string,
  { html, at, screen }: ReplayFlags,
): Promise<void> {
  if (html !== undefined) return (await import('./replay-page.js')).writeReplayPage(settings, runOrFile, html);
  const archive = await openArchive(settings, runOrFile);
  if (!settings.json && at === undefined && screen === undefined) return printTimeline(archive);

  const deliveries = new DeliveryHistories(() => settings.json);
  const { run, time } = await foldTo(archive, at, deliveries);
  const text =
    screen === undefined ? undefined : await screenOf(archive, run, screen, at === undefined ? Infinity : time);
  const snapshot = runSnapshot(run);
  if (settings.json)
    printJson({ ...snapshot, at: new Date(time).toISOString(), deliveries: deliveries.all, screen: text });
  else if (text !== undefined) printLine(text);
  else {
    printLine(`Run ${run.id} at event ${run.seq}, ${new Date(time).toISOString()}: ${snapshot.status}\n`);
    await printTable(snapshot.agents, {
      AGENT: ({ agentId }) => agentId,
      STATUS: describeStatus,
      COVERAGE: (agent) => describeCoverage(agent)?.label ?? '',
      HAND: ({ holder }) => holder ?? '',
      ...spendColumns(snapshot.agents),
    });
    for (const prompt of snapshot.pending) printLine(`\n${promptCard(prompt, { answerable: false })}`);
  }
}

async function printTimeline(archive: Archive): Promise<void> {
  const print = (entry: TimelineEntry, run: Run) => {
    if (entry.seq === 1) printLine(paint('dim', `Run ${run.id}, begun ${entry.at}`));
    printLine(timelineLine(entry, run));
  };
  await foldArchive(archive, [pipe(timeline, print)]);
}

export function timelineLine({ seq, at, agentId, tone, text }: TimelineEntry, { startedAt, sessions }: Run): string {
  const when = `${String(seq).padStart(4)}  ${`+${durationInWords(Date.parse(at) - startedAt)}`.padStart(12)}`;
  return `${paint('dim', when)}  ${agentId !== null && sessions.length > 1 ? `${displayLine(agentId, 100)}: ` : ''}${paint(COLOURS[tone], text)}`;
}

async function foldTo(
  archive: Archive,
  at: Moment | undefined,
  projection: Projection,
): Promise<{ run: Run; time: number }> {
  let wanted = at && 'time' in at ? at.time : undefined;
  let last = '';
  const isPast = (event: Envelope) => {
    if (at && 'afterStartMs' in at) wanted ??= Date.parse(event.at) + at.afterStartMs;
    return at && 'seq' in at ? event.seq > at.seq : wanted !== undefined && Date.parse(event.at) > wanted;
  };
  const progress = new Progress(`Replaying ${archive.runId}`, archive.size);
  const track = (event: Envelope) => {
    last = event.at;
    if (event.seq % 1000 === 0) progress.update(event.seq);
  };
  const run = await foldArchive(archive, [{ handle: track }, projection], isPast).finally(() => progress.end());
  if (at && 'seq' in at && run.seq < at.seq)
    throw new Failure('past_the_run', `Run ${run.id} has only ${run.seq} events.`);
  return { run, time: wanted ?? Date.parse(last) };
}
