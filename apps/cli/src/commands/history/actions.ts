import { readActions } from '#archive/actions';
import { type ActionFilter, type ActionView, resultInWords } from '#domain/projections/views/action-view';
import { displayLine } from '#domain/redaction/display';
import { Failure } from '#platform/failure';
import { openArchive } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { printNotice, streamOut } from '../../output/print.js';
import { type Columns, Table } from '../../output/table.js';

const CELL_CHARS = 40;
const SUBJECT_CHARS = 120;

/** An export may be forged, so every cell is escaped before it reaches the terminal. */
const cell = (text: string | null) => displayLine(text ?? '', CELL_CHARS) || '-';

const COLUMNS: Columns<ActionView> = {
  SEQ: ({ seq }) => String(seq),
  TIME: ({ at }) => cell(at.replace(/\.\d+/, '')),
  AGENT: ({ agentId }) => cell(agentId),
  VERDICT: ({ verdict }) => verdict,
  BY: ({ by, verdict, approvedBy }) => cell(verdict === 'allowed' && approvedBy ? approvedBy.join(', ') : by),
  RULE: ({ rule }) => cell(rule),
  RESULT: (action) => cell(resultInWords(action)),
  KIND: ({ kind }) => cell(kind),
  SUBJECT: ({ subject, summary }) => displayLine(subject ?? summary, SUBJECT_CHARS),
};

export async function listActions(
  settings: Settings,
  runOrFile: string | undefined,
  { limit = 0, ...filter }: ActionFilter & { readonly limit?: number },
): Promise<void> {
  if (runOrFile === undefined)
    throw new Failure('usage', 'Name a run, as in `belay actions last`. Searching across runs is not supported yet.');
  if ((filter.since ?? -Infinity) >= (filter.until ?? Infinity))
    throw new Failure('usage', '--since must be before --until.');
  const table = new Table(COLUMNS);
  const print = async (actions: readonly ActionView[]) => {
    const lines = settings.json ? actions.map((action) => JSON.stringify(action)) : await table.lines(actions);
    if (lines.length > 0) await streamOut(`${lines.join('\n')}\n`);
  };

  let found = 0;
  let newest: ActionView[] = [];
  await readActions(await openArchive(settings, runOrFile), filter, async (batch) => {
    found += batch.length;
    if (limit === 0) await print(batch);
    else newest = [...newest, ...batch].sort((one, other) => one.seq - other.seq).slice(-limit);
  });
  await print(newest);
  if (settings.json) return;
  if (found === 0) printNotice(Object.keys(filter).length > 0 ? 'No action matches.' : 'This run has no actions.');
  else if (limit > 0 && found > limit) printNotice(`These are the latest ${limit} of ${found}.`);
}
