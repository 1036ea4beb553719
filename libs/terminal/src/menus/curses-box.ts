import type { ScreenMenu, ScreenOption } from '../reading/menu-shape.js';
import { flow } from '../reading/rows.js';
import type { Screen } from '../screen/screen.js';
import type { View } from '../screen/view.js';
import { LIST_KEYS, screenMenu } from './screen-menu.js';

const BUTTON = /<\s*([^<>]*?)\s*>/g;
const ONLY_BUTTONS = /^(?:\s*<[^<>]+>)+\s*$/;
const BOX = /^(?:\[(.)\]|\((.)\)) +/;
const SCROLL_BAR = / *[↑↓▮▒] *$/;
const BUTTON_KEYS = { ...LIST_KEYS, previous: '\t', next: '\t' };

/** The inside of a box, in screen coordinates, down to its row of buttons. */
interface Box {
  readonly screen: Screen;
  readonly title: string;
  readonly top: number;
  readonly buttons: number;
  readonly left: number;
  readonly right: number;
}

/** A box with a row of buttons, as whiptail draws it. The terminal's cursor rests on whatever is selected. */
export function cursesMenu(view: View): ScreenMenu | undefined {
  const box = boxOn(view);
  if (!box) return undefined;
  const { screen, top, buttons } = box;
  const { row, visible } = screen.cursor;
  const rows = textOf(box, top, buttons);
  // Another program's box, with a frame round its list.
  if (rows.some((text) => /[┌│└]/.test(text))) return undefined;
  if (row >= top && row < buttons && visible) return field(box);
  if (row >= top && row < buttons) return list(box);
  // With the selection on a button, Enter also hands in a list or a field above, whose state is then not known.
  const hasWidget = rows.some((_, at) => highlightIn(box, top + at));
  return row !== buttons || hasWidget ? undefined : withHeading(box, buttons, buttonsOf(box), { keys: BUTTON_KEYS });
}

function boxOn({ rows, screen }: View): Box | undefined {
  const bottom = rows.findLastIndex((row) => /^ *└─+┘$/.test(row));
  if (bottom < 0 || bottom !== rows.length - 1) return undefined;
  const [left, right] = [(rows[bottom]?.indexOf('└') ?? 0) + 1, rows[bottom]?.indexOf('┘') ?? 0];
  const border = rows.findLastIndex((row) => row[left - 1] === '┌');
  const buttons = rows.findLastIndex((_, row) => row < bottom && screen.cells(row, left, right).trim() !== '');
  if (border < 0 || buttons <= border || !ONLY_BUTTONS.test(screen.cells(buttons, left, right))) return undefined;
  return { screen, title: /┤ (.*) ├/.exec(rows[border] ?? '')?.[1] ?? '', top: border + 1, buttons, left, right };
}

function textOf({ screen, left, right }: Box, from: number, to: number): string[] {
  return Array.from({ length: to - from }, (_, at) => screen.cells(from + at, left, right));
}

/** The title says what is asked only if nothing else does. */
function withHeading(box: Box, end: number, options: ScreenOption[], known: Partial<ScreenMenu>): ScreenMenu {
  const rows = textOf(box, box.top, end);
  const heading = flow(rows.map((row) => row.replace(SCROLL_BAR, ''))) || box.title;
  return screenMenu(heading, options, { isHeadingWhole: !rows.some((row) => SCROLL_BAR.test(row)), ...known });
}

function buttonsOf({ screen, buttons, left, right }: Box): ScreenOption[] {
  const before = screen.cells(buttons, left, screen.cursor.col + 1).length - 1;
  return [...screen.cells(buttons, left, right).matchAll(BUTTON)].map(({ 0: whole, 1: label = '', index }) => ({
    label,
    focused: before >= index && before < index + whole.length,
  }));
}

/** The columns in which a row has another background than the box, apart from a scroll bar. */
function highlightIn({ screen, left, right }: Box, row: number): readonly [number, number] | undefined {
  const { background, inverse } = screen.style(row, left);
  const differs = (col: number) => {
    const style = screen.style(row, col);
    return col < right && (style.background !== background || style.inverse !== inverse);
  };
  let start = left;
  while (start < right && !differs(start)) start++;
  let end = start;
  while (differs(end)) end++;
  return end > start && !/^[↑↓▮▒]$/.test(screen.cells(row, start, end)) ? [start, end] : undefined;
}

function list(box: Box): ScreenMenu | undefined {
  const { screen, top, buttons, left } = box;
  const selected = screen.cursor.row;
  const [start, end] = highlightIn(box, selected) ?? [];
  if (start === undefined) return undefined;
  const textAt = (row: number) => screen.cells(row, start, end).trimEnd();
  const hasBoxes = BOX.test(textAt(selected));
  const isOption = (row: number) =>
    row >= top &&
    row < buttons &&
    screen.cells(row, left, start).trim() === '' &&
    (hasBoxes ? BOX : /^\S/).test(textAt(row));
  let [first, last] = [selected, selected];
  while (isOption(first - 1)) first--;
  while (isOption(last + 1)) last++;
  const options = Array.from({ length: last - first + 1 }, (_, at): ScreenOption => {
    const text = textAt(first + at);
    const [, square, round] = BOX.exec(text) ?? [];
    const checked = hasBoxes ? (square ?? round) !== ' ' : undefined;
    return { label: flow([hasBoxes ? text.replace(BOX, '') : text]), focused: first + at === selected, checked };
  });
  const hasMore = textOf(box, first, last + 1).some((row) => SCROLL_BAR.test(row));
  return withHeading(box, first, options, { multiple: hasBoxes && textAt(selected).startsWith('['), hasMore });
}

function field(box: Box): ScreenMenu | undefined {
  const { screen } = box;
  const { row, col } = screen.cursor;
  const [start] = highlightIn(box, row) ?? [];
  return start === undefined
    ? undefined
    : withHeading(box, row, [], { field: { text: screen.cells(row, start, col) } });
}
