import { trimBlank } from '#terminal/reading/rows';
import type { Subject } from '#terminal/reading/subject';
import type { Screen } from '#terminal/screen/screen';
import { lineAdapter } from '#terminal/reading/line-table';

const CODE_ROWS_MAX = 100;
const CODE_COL = 2;

/** Finds the code by its background colour. It is never exact: it may be cropped, and need not be shell code. */
function code(screen: Screen, row: number): Subject | undefined {
  const backgroundOf = (at: number) => screen.style(at, CODE_COL).background;
  const plain = backgroundOf(row + 1);
  const end = [row, row - 1, row - 2].find((at) => backgroundOf(at) !== plain);
  if (end === undefined) return undefined;
  const rows: string[] = [];
  while (rows.length < CODE_ROWS_MAX && backgroundOf(end - rows.length) === backgroundOf(end)) {
    rows.unshift(screen.row(end - rows.length).slice(CODE_COL));
  }
  const text = trimBlank(rows.filter((shown) => !shown.startsWith('```'))).join('\n');
  return text === '' ? undefined : { text, exact: false };
}

export const interpreterScreen = lineAdapter([
  {
    name: 'run code',
    kind: 'command',
    says: /^Would you like to run this code\? \(y\/n\)$/,
    subject: code,
    risk: 'high',
  },
  { name: 'scan code', kind: 'confirm', says: /^Would you like to scan this code\? \(y\/n\)$/ },
]);
