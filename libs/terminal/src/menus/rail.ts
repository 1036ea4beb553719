import type { ScreenMenu, ScreenOption } from '../reading/menu-shape.js';
import { flow } from '../reading/rows.js';
import { isKeyHint } from '../reading/wording.js';
import type { View } from '../screen/view.js';
import { ROW_KEYS, screenMenu } from './screen-menu.js';
import { labelAndDetail, styledLines, type StyledLine } from './styled-lines.js';

const TEXT_COL = 3;
const OPTION = /^│ {2}(?<branch>[│└] | {2})?(?<mark>[●○◻◼]) (?=\S)/;
const PAIR = /^│ {2}([●○]) (.+) \/ ([●○]) (.+)$/;
const MORE = /^│ {2}\.\.\.$/;
const SEARCH = /^│ {2}Search:/;

/** A widget of the clack library: an active mark, a line down the left and a closing corner. */
export function railMenu(view: View): ScreenMenu | undefined {
  const { rows } = view;
  const top = rows.findLastIndex((row) => /^[◆▲◇■] {2}/.test(row));
  const foot = rows.findLastIndex((row) => row.startsWith('└'));
  if (!/^[◆▲] {2}\S/.test(rows[top] ?? '') || foot <= top || rows.slice(foot + 1).some((row) => /^\S/.test(row))) {
    return undefined;
  }
  const lines = styledLines(view, top).filter(({ row }) => row < foot);
  const first = lines.findIndex(({ text }) => OPTION.test(text) || MORE.test(text) || SEARCH.test(text));
  if (first < 0) return field(lines);
  const heading = textOf(lines.slice(0, first));
  const body = lines.slice(first).filter(({ text }) => !SEARCH.test(text) && (OPTION.test(text) || !isKeyHint(text)));
  const [, left, yes = '', right, no = ''] = (body.length === 1 && PAIR.exec(body[0]?.text ?? '')) || [];
  if (left !== right) {
    const options = [yes, no].map((label, at) => ({ label, focused: [left, right][at] === '●' }));
    return screenMenu(heading, options, { keys: ROW_KEYS });
  }
  const options = optionsIn(body);
  // Without colours, a list of boxes does not show which one is selected.
  const isReadable = options.filter(({ focused }) => focused).length === 1;
  return screenMenu(heading, isReadable ? options : [], { hasMore: body.some(({ text }) => MORE.test(text)) });
}

const textOf = (lines: readonly StyledLine[]): string => flow(lines.map(({ text }) => text.slice(TEXT_COL)));

function optionsIn(body: readonly StyledLine[]): ScreenOption[] {
  const lines = joinWrapped(body.filter(({ text }) => !MORE.test(text)));
  const isMember = (line: StyledLine | undefined) => OPTION.exec(line?.text ?? '')?.groups?.branch !== undefined;
  return lines.flatMap((line, at): ScreenOption[] => {
    const match = OPTION.exec(line.text);
    if (!match) return [];
    const [mark, start] = [match.groups?.mark, match[0].length];
    const style = line.styles[start];
    const hasBox = mark === '◻' || mark === '◼';
    // Ticking a group's heading ticks all of its members.
    const isHeading = !isMember(line) && isMember(lines[at + 1]);
    return [
      {
        ...labelAndDetail(line, start),
        focused: hasBox ? !style?.faint : mark === '●',
        checked: hasBox ? mark === '◼' : undefined,
        role: isHeading || style?.grey ? 'unavailable' : undefined,
      },
    ];
  });
}

/** The library wraps a long option at a space, and goes on behind the rail. */
function joinWrapped(lines: readonly StyledLine[]): StyledLine[] {
  const joined: StyledLine[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    const from = line.text.search(/[^│ ]/) - 1;
    if (!last || from < 0 || OPTION.test(line.text)) joined.push(line);
    else {
      const styles = [...last.styles, ...line.styles.slice(from)];
      joined[joined.length - 1] = { row: last.row, text: last.text + line.text.slice(from), styles };
    }
  }
  return joined;
}

/** A text field is known by the cursor that the library draws. What follows that cursor, if faint, is a placeholder. */
function field(lines: readonly StyledLine[]): ScreenMenu | undefined {
  const isCursor = ({ text, styles }: StyledLine) =>
    /[█_]$/.test(text) || (styles[TEXT_COL]?.inverse === true && text[TEXT_COL] !== ' ');
  const last = lines.at(-1);
  if (!last || lines.length < 2 || !isCursor(last)) return undefined;
  // The rail is grey beside a question of several lines, and coloured beside the field.
  const start = lines.findIndex(({ styles }, at) => at > 0 && !styles[0]?.faint);
  const from = start < 0 ? lines.length - 1 : start;
  const text = last.styles[TEXT_COL]?.inverse && from === lines.length - 1 ? '' : textOf(lines.slice(from));
  return screenMenu(textOf(lines.slice(0, from)), [], { field: { text: text.replace(/ ?[█_]$/, '') } });
}
