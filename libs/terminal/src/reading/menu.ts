import { isBlank, type Rows } from './rows.js';

export interface Option {
  readonly label: string;
  /** Absent in a menu without numbers. */
  readonly digit?: string;
  readonly selected: boolean;
}

export interface Menu {
  readonly above: Rows;
  readonly options: readonly Option[];
  readonly below: Rows;
}

/** The wrapped rest of a label is indented further than this allows, so its text cannot pass for an option. */
const NUMBERED = /^( {0,2}[❯›●>] | {0,4})(\d)\. +(.*)$/;
const MARKED = /^( {0,4})[❯›●>] (\S.*)$/;

/** The lowest list that counts up from 1, with its digits in the given column if there is one. */
export function numberedMenu(rows: Rows, inColumn?: number): Menu | undefined {
  const first = rows.findLastIndex(
    (row) => NUMBERED.exec(row)?.[2] === '1' && row[inColumn ?? row.indexOf('1')] === '1',
  );
  if (first < 0) return undefined;
  const column = rows[first]?.indexOf('1') ?? 0;
  const options: Option[] = [];
  let end = first;
  for (const row of rows.slice(first)) {
    const [, margin = '', digit, label = ''] = NUMBERED.exec(row) ?? [];
    const last = options.at(-1);
    if (margin.length === column && digit === String(options.length + 1)) {
      options.push({ label, digit, selected: !isBlank(margin) });
    } else if (last && !isBlank(row) && row.search(/\S/) >= column) {
      options[options.length - 1] = { ...last, label: `${last.label} ${row.trim()}` };
    } else break;
    end++;
  }
  return options.length > 1 ? { above: rows.slice(0, first), options, below: rows.slice(end) } : undefined;
}

/** The lowest row with a marker, and the rows around it whose text starts in the same column. */
export function markedMenu(rows: Rows): Menu | undefined {
  const marked = rows.findLastIndex((row) => MARKED.test(row));
  const indent = MARKED.exec(rows[marked] ?? '')?.[1];
  if (indent === undefined) return undefined;
  const column = indent.length + 2;
  const isSibling = (index: number) => rows[index]?.search(/\S/) === column;
  let first = marked;
  let end = marked + 1;
  while (isSibling(first - 1)) first--;
  while (isSibling(end)) end++;
  const options = rows
    .slice(first, end)
    .map((row, at) => ({ label: row.slice(column), selected: first + at === marked }));
  return options.length > 1 ? { above: rows.slice(0, first), options, below: rows.slice(end) } : undefined;
}
