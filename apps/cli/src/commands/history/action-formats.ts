import { ACTION_CSV_HEADINGS, actionCsvLine } from '#domain/projections/views/action-csv';
import { type ActionView, answeredBy, resultInWords, subjectOf } from '#domain/projections/views/action-view';
import { nameOf } from '#domain/projections/views/names-file';
import { displayLine } from '#domain/redaction/display';
import type { Settings } from '../../client/settings.js';
import { type Columns, Table } from '../../output/table.js';

const CELL_CHARS = 40;
const SUBJECT_CHARS = 120;

/** Turns one batch after another into lines. The first gives the headings too. */
export type Format = (actions: readonly ActionView[]) => string[] | Promise<string[]>;

/** An export may be forged, so every cell is escaped before it reaches the terminal. */
const cell = (text: string | null) => displayLine(text ?? '', CELL_CHARS) || '-';

export function table(isAcrossRuns: boolean, sought: string | undefined): Format {
  const across = (columns: Columns<ActionView>) => (isAcrossRuns ? columns : {});
  const printer = new Table<ActionView>({
    ...across({ RUN: ({ runId }) => cell(runId) }),
    SEQ: ({ seq }) => String(seq),
    TIME: ({ at }) => cell(at.replace(/\.\d+/, '')),
    ...across({ PROJECT: ({ project, cwd }) => cell(nameOf(project ?? cwd)) }),
    AGENT: ({ agentId }) => cell(agentId),
    VERDICT: ({ verdict }) => verdict,
    BY: (action) => cell(answeredBy(action)),
    RULE: ({ rule }) => cell(rule),
    RESULT: (action) => cell(resultInWords(action)),
    KIND: ({ kind }) => cell(kind),
    SUBJECT: (action) => excerpt(subjectOf(action), sought),
  });
  return (actions) => printer.lines(actions);
}

export function csv(settings: Settings): Format {
  const linkTo = links(settings);
  const headings = [ACTION_CSV_HEADINGS];
  return (actions) => [...headings.splice(0), ...actions.map((action) => actionCsvLine(action, linkTo(action)))];
}

export function json(settings: Settings, isAcrossRuns: boolean): Format {
  const linkTo = isAcrossRuns ? links(settings) : undefined;
  return (actions) => actions.map((action) => JSON.stringify({ ...action, link: linkTo?.(action) }));
}

/** The address of an action's moment in the web app or, with no server, the command that shows it. */
function links({ url, data }: Settings): (action: ActionView) => string {
  const server = url ?? data.sharedServer()?.url;
  return ({ runId, seq }) => (server ? `${server}/#/runs/${runId}/events/${seq}` : `belay replay ${runId} --at ${seq}`);
}

/** A long subject is cut so that what was searched for still shows. */
function excerpt(subject: string, sought = ''): string {
  const at = subject.toLowerCase().indexOf(sought.toLowerCase());
  const isHidden = at > SUBJECT_CHARS / 4 && at + sought.length >= SUBJECT_CHARS;
  return displayLine(isHidden ? `…${subject.slice(at - SUBJECT_CHARS / 4)}` : subject, SUBJECT_CHARS);
}
