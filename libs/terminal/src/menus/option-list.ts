import type { ScreenOption } from '../reading/menu-shape.js';
import { labelAndDetail, type StyledLine } from './styled-lines.js';

const ROW =
  /^ {0,4}(?<pointer>[❯▸›»>](?=[ ◯◉○●[]))? *(?<scroll>[↑↓] )? *(?<box>[◯◉○●✔] |\[[ xX*]\] )? *(?<number>\d+\) )?(?=\S)/;
/** Inquirer's separators and disabled options, on which the selection never rests. */
const SKIPPED = /^ ?(?:[─=-]{3}|- )/;

interface Row {
  readonly line: StyledLine;
  /** Where its label starts. */
  readonly start: number;
  /** Where its number starts, or else its label. All options of a list agree in this. */
  readonly column: number;
  readonly marks: Partial<Record<'pointer' | 'scroll' | 'box' | 'number', string>>;
}

export interface OptionList {
  readonly above: readonly StyledLine[];
  readonly options: readonly ScreenOption[];
  readonly below: readonly StyledLine[];
  /** How many lines it takes. */
  readonly height: number;
  readonly hasScrollMarks: boolean;
  readonly isNumbered: boolean;
}

/** The upright list among these lines, found by the one that has a pointer or is underlined. */
export function optionList(lines: readonly StyledLine[]): OptionList | undefined {
  const rows = lines.map(rowOf);
  const focus = focusAmong(rows);
  const anchor = focus ?? rows.find((row) => row?.marks.number === '1) ');
  if (!anchor) return undefined;
  const isOption = (row: Row | undefined): row is Row =>
    row === anchor ||
    (row?.column === anchor.column && !row.marks.box === !anchor.marks.box && !SKIPPED.test(row.line.text));
  const [first, end] = extentOf(lines, rows.indexOf(anchor), (at) => isOption(rows[at]));
  const members = rows.slice(first, end).filter(isOption);
  return {
    above: lines.slice(0, first),
    options: members.map((row) => optionOf(row, row === focus)),
    below: lines.slice(end),
    height: end - first,
    isNumbered: anchor.marks.number !== undefined && anchor.marks.pointer === undefined,
    hasScrollMarks: members.some(({ marks }) => marks.scroll),
  };
}

function rowOf(line: StyledLine): Row | undefined {
  const match = ROW.exec(line.text);
  if (!match) return undefined;
  const marks: Row['marks'] = match.groups ?? {};
  return { line, start: match[0].length, column: match[0].length - (marks.number?.length ?? 0), marks };
}

/** Undefined too if two rows look selected, since either may be a label that imitates the mark. */
function focusAmong(rows: readonly (Row | undefined)[]): Row | undefined {
  const signs = [
    ({ marks }: Row) => marks.pointer !== undefined && marks.pointer !== '>',
    ({ line, start }: Row) => line.styles[start]?.underline === true,
    ({ marks, line, start }: Row) => marks.number !== undefined && line.styles[start]?.coloured === true,
    ({ marks }: Row) => marks.pointer === '>' && !rows.some((row) => row?.marks.number),
  ];
  const found = signs.map((sign) => rows.filter((row) => row && sign(row))).find((marked) => marked.length > 0);
  return found?.length === 1 ? found[0] : undefined;
}

/** A list runs on over separators, group headings and wrapped hints, but not over a blank line. */
function extentOf(lines: readonly StyledLine[], anchor: number, isOption: (at: number) => boolean): [number, number] {
  const reach = (step: number) => {
    let last = anchor;
    for (let at = anchor + step; lines[at]?.text; at += step) {
      if (isOption(at) || SKIPPED.test(lines[at]?.text ?? '')) last = at;
      else if (!lines[at]?.text.startsWith(' ')) break;
    }
    return last;
  };
  return [reach(-1), reach(1) + 1];
}

function optionOf({ line, start, marks }: Row, focused: boolean): ScreenOption {
  const box = marks.box?.trim();
  // Enquirer draws every tick, and only its colour says whether it is set.
  const checked = box === '✔' ? !line.styles[line.text.indexOf(box)]?.faint : box && /[◉●xX*]/.test(box);
  return {
    ...labelAndDetail(line, start),
    focused,
    checked: checked === '' ? undefined : checked,
    role: line.styles[start]?.grey ? 'unavailable' : undefined,
  };
}
