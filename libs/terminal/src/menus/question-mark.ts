import type { ScreenMenu, ScreenOption } from '../reading/menu-shape.js';
import { flow } from '../reading/rows.js';
import { isKeyHint, namesASecret, yesAndNo } from '../reading/wording.js';
import type { View } from '../screen/view.js';
import { optionList } from './option-list.js';
import { ROW_KEYS, screenMenu } from './screen-menu.js';
import { styledLines, type StyledLine } from './styled-lines.js';

/** Enquirer's yes/no question, with its default after it. */
export const ONE_KEY_CONFIRM = /^(\? .* \([yY]\/[nN]\)) [‣›] (?:true|false)$/;
const DELIMITER = / [›‣…»](?= |$)/g;
const USAGE = / *[([](?:Use|Press) .*$/;
const INSTRUCTIONS = /^(?:Instructions:|Filtered results for:)/;
/** Inquirer shows this many rows of a longer list, with no mark. */
const PAGE_ROWS = 7;
/** Under a list stand its key hints, a description and an error. */
const FOOT_LINES_MAX = 6;

/** A widget under a line that starts with `? `, as Inquirer, Enquirer and prompts draw them. */
export function questionMarkMenu(view: View): ScreenMenu | undefined {
  const top = view.rows.findLastIndex((row) => /^\? \S/.test(row));
  const { cursor } = view.screen;
  if (top < 0 || cursor.row < top) return undefined;
  const [first, ...rest] = styledLines(view, top);
  if (!first) return undefined;
  // A visible cursor further down belongs to whatever came after the question.
  if (cursor.visible && cursor.row >= (rest[0]?.row ?? Infinity)) return undefined;
  if (rest.length > 0) return list(first, rest, cursor.visible);
  return (cursor.visible ? undefined : oneLine(first)) ?? field(first, cursor.visible);
}

function list(first: StyledLine, rest: readonly StyledLine[], hasCursor: boolean): ScreenMenu | undefined {
  // A question of several lines is bold throughout.
  const under = rest.findIndex(({ styles, text }) => !styles[text.search(/\S/)]?.bold || /^[❯▸]/.test(text));
  const found = optionList(rest.slice(Math.max(under, 0)));
  const above = [first, ...rest.slice(0, Math.max(under, 0)), ...(found?.above ?? [])];
  const { heading, tail, isHeadingWhole } = headingOf(above);
  // One marked line under a text field is an error about what was typed.
  if (!found || (found.options.length < 2 && hasCursor)) {
    const isForm = rest.some(({ text }) => /^ *[⊙◉◯❯▸]/.test(text));
    return isForm && !hasCursor ? screenMenu(heading, []) : undefined;
  }
  if (found.isNumbered && hasCursor) return numbered(first, found.options);
  if (found.below.length > FOOT_LINES_MAX) return undefined;
  // Enter hands in the order of such a list, whichever option is selected.
  if (/\bto sort\b/.test(tail)) return screenMenu(heading, []);
  const foot = flow(found.below.map(({ text }) => text));
  const fillsAPage = found.height === PAGE_ROWS && (isKeyHint(foot) || /Use arrow keys/.test(tail));
  const hasMore = found.hasScrollMarks || fillsAPage || /more choices/.test(foot);
  return screenMenu(heading, found.options, { isHeadingWhole, hasMore });
}

/** Inquirer's raw list, in which a number is typed after the question. Without colours it is read as a line. */
function numbered({ text, styles }: StyledLine, options: readonly ScreenOption[]): ScreenMenu | undefined {
  const end = styles.findLastIndex(({ bold }) => bold) + 1;
  return end > 0 ? screenMenu(text.slice(2, end), options, { field: { text: text.slice(end).trim() } }) : undefined;
}

/** A toggle, or a widget such as a date, which takes no line of text and for which no keys are known. */
function oneLine(line: StyledLine): ScreenMenu | undefined {
  const { heading, tail, isHeadingWhole } = headingOf([line]);
  const start = line.text.length - tail.length;
  const labels = tail.split(' / ');
  const hasUnderline = line.styles.slice(start).some(({ underline }) => underline);
  if (labels.length !== 2 || /^[([]/.test(tail)) return hasUnderline ? screenMenu(heading, []) : undefined;
  const options = labels.map((label, at) => ({
    label,
    focused: line.styles[at === 0 ? start : line.text.length - 1]?.underline === true,
  }));
  // Without colours a toggle does not show which side is selected.
  return screenMenu(heading, hasUnderline ? options : [], { isHeadingWhole, keys: ROW_KEYS });
}

/** A text field after a delimiter. Its placeholder is grey, or starts with a block that stands for the cursor. */
function field(line: StyledLine, hasCursor: boolean): ScreenMenu | undefined {
  const { heading, tail, isHeadingWhole } = headingOf([line]);
  const start = line.text.length - tail.length;
  const placeholder = line.styles.slice(start).findIndex(({ background, grey }) => background >= 0 || grey);
  const isField = hasCursor || (line.text.includes(' ‣') && !ONE_KEY_CONFIRM.test(line.text));
  if (!isField || !/ [›‣] ?$/.test(line.text.slice(0, start)) || yesAndNo(line.text)) return undefined;
  // Without colours, a placeholder cannot be told from text that was typed.
  if (!line.styles[0]?.coloured) return undefined;
  const text = placeholder < 0 ? tail : tail.slice(0, placeholder);
  return screenMenu(heading, [], { isHeadingWhole, field: { text, mayShowNothing: namesASecret(heading) } });
}

/** The question ends at the library's own delimiter, which unlike the question is not bold. */
function headingOf(lines: readonly StyledLine[]): { heading: string; tail: string; isHeadingWhole: boolean } {
  const instructions = lines.findIndex(({ text }) => INSTRUCTIONS.test(text));
  const own = lines.slice(0, instructions < 0 ? undefined : instructions);
  const text = own.map((line) => line.text).join(' ');
  const isBold = own.flatMap((line) => [...line.styles.map(({ bold }) => bold), false]);
  const [end = USAGE.exec(text)?.index ?? text.length, another] = [...text.matchAll(DELIMITER)]
    .map(({ index }) => index)
    .filter((index) => !isBold[index + 1]);
  return {
    heading: flow([text.slice(2, end)]),
    tail: text
      .slice(end)
      .replace(/^ [›‣…»]/, '')
      .trimStart(),
    isHeadingWhole: another === undefined,
  };
}
