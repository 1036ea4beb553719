import { csvCell } from '../../redaction/csv.js';
import { type ActionView, answeredBy, subjectOf } from './action-view.js';

const FIELDS = [
  ...(['at', 'runId', 'seq', 'agentId', 'verdict', 'by', 'rule', 'outcome', 'exitCode'] as const),
  ...(['kind', 'tool', 'subject', 'words', 'cwd', 'project', 'link'] as const),
];

export const ACTION_CSV_HEADINGS = FIELDS.join(',');

/** `link` leads to its moment in the replay. */
export function actionCsvLine(action: ActionView, link: string): string {
  const row = { ...action, by: answeredBy(action), subject: subjectOf(action), link };
  return FIELDS.map((field) => csvCell(row[field] ?? undefined)).join(',');
}
