import { tableAdapter, type KeyRule, type Panel } from '#terminal/reading/dialog-table';
import { isSelected } from '#terminal/reading/key-rules';
import { ENTER, ESCAPE } from '#terminal/reading/keys';
import { numberedMenu, type Option } from '#terminal/reading/menu';
import type { ScreenMenu } from '#terminal/reading/menu-shape';
import { flow, isBlank, trimBlank, type Rows } from '#terminal/reading/rows';
import { nameIn, subjectIn, toolCallIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';
import { modelsQuestion } from './question.js';

const EDGE = /^ {2}┃/;
const TEXT_COL = 5;
const BUTTONS = /^ (?:Allow once {3}Allow always {3}Reject|Confirm {3}Cancel)(?= {2}|$)/;
const ALLOW_ONCE = /^Allow once$/;
/** The panel is at most this high, and cuts what does not fit without a mark. */
const PANEL_ROWS_MAX = 15;

/** A wide terminal has a sidebar on the right, in another colour than the gap before it. */
function rightEdge({ screen }: View, row: number): number {
  const { background } = screen.style(row, TEXT_COL);
  let col = TEXT_COL;
  while (col < screen.size.cols && screen.style(row, col).background === background) col++;
  return col;
}

/** Only colour shows the selection: it is the one button whose background is not the row's. */
function buttons({ screen }: View, row: number, text: string): Option[] {
  const { background } = screen.style(row, TEXT_COL - 1);
  return [...text.matchAll(/\S+(?: \S+)*/g)].map(({ 0: label, index }) => ({
    label,
    selected: screen.style(row, TEXT_COL + index).background !== background,
  }));
}

/** The panel takes the place of the input box, so nothing stands under it. */
function panelRows(view: View): { top: number; inside: Rows } | undefined {
  const { rows, screen } = view;
  const end = rows.findLastIndex((row) => EDGE.test(row)) + 1;
  if (end === 0) return undefined;
  const top = rows.slice(0, end).findLastIndex((row) => !EDGE.test(row)) + 1;
  const right = rightEdge(view, top);
  if (rows.slice(end).some((_, below) => !isBlank(screen.cells(end + below, 0, right)))) return undefined;
  return { top, inside: rows.slice(top, end).map((_, row) => screen.cells(top + row, TEXT_COL, right).trimEnd()) };
}

function questionMenu(view: View): ScreenMenu | undefined {
  const { top = 0, inside = [] } = panelRows(view) ?? {};
  const backgroundAt = (row: number) => view.screen.style(top + row, TEXT_COL).background;
  return modelsQuestion(inside, (row) => backgroundAt(row) !== backgroundAt(0));
}

function panel(view: View): Panel | undefined {
  const { top = 0, inside = [] } = panelRows(view) ?? {};
  const at = inside.findLastIndex((row) => BUTTONS.test(row));
  if (at >= 0 && inside[1]?.startsWith('△')) {
    const options = buttons(view, top + at, BUTTONS.exec(inside[at] ?? '')?.[0] ?? '');
    // The blank rows above the buttons stay, because their number shows whether a command goes on.
    return { body: inside.slice(1, at), whole: top > 0 && inside.length < PANEL_ROWS_MAX, options };
  }
  const menu = /esc dismiss/.test(flow(inside)) ? numberedMenu(inside, 0) : undefined;
  return menu && { body: ['Question', '', ...trimBlank(menu.above)], whole: false, options: menu.options };
}

function command({ body, whole }: Panel): Subject | undefined {
  const start = body.findIndex((row) => row.startsWith('$ '));
  if (start < 0) return undefined;
  const rows = body.slice(start).map((row, index) => (index === 0 ? row.slice(2) : row));
  return subjectIn(trimBlank(rows), whole && start === 3 && rows.length === 3);
}

/** Reads the subject that follows `words` in the panel's second line, which may wrap. */
function titled(words: string, provable: boolean): (panel: Panel) => Subject | undefined {
  return ({ body }) => {
    const end = body.findIndex(isBlank);
    const [first = '', ...wrapped] = body.slice(1, end < 0 ? undefined : end);
    return nameIn([first.slice(first.indexOf(words) + words.length), ...wrapped], provable);
  };
}

/** The panel shows no arguments. The transcript does, as `name [key=value, …]`. */
function tool(shown: Panel, { rows }: View): Subject | undefined {
  const name = titled('Call tool', true)(shown);
  if (!name) return undefined;
  const call = rows.findLast((row) => row.includes(`⚙ ${name.text} [`)) ?? '';
  const pairs = (/ \[(.*)\]/.exec(call)?.[1] ?? '').split(/, (?=[\w.-]+=)/).map((pair) => pair.replace('=', ': '));
  return toolCallIn(name.text, pairs, false);
}

/** Access to a folder is asked for reads, edits and commands alike, and only the transcript says which. */
function lastStepReads({ rows }: View): boolean {
  return /^ +\S Read /.test(rows.findLast((row) => /^ {5}[^\s▣] \S/.test(row)) ?? '');
}

/** Digits do nothing, and Enter picks whatever is selected, so it is sent only while that is "Allow once". */
const allow: KeyRule = (_, reread) => [{ keys: ENTER, ready: (view) => isSelected(reread(view), ALLOW_ONCE) }];

function asksForAReason(view: View): boolean {
  const inside = trimBlank(panelRows(view)?.inside ?? []);
  const hasButtons = inside.some((row) => BUTTONS.test(row));
  return inside[0] === '△ Reject permission' && /enter confirm +esc cancel$/.test(inside.at(-1) ?? '') && !hasButtons;
}

const hasInputBox = ({ rows }: View): boolean => rows.some((row) => /^ *╹▀{8}|ctrl\+p commands/.test(row));

/** Kilo, a fork, asks for a reason after Esc, and denies nothing until that panel is confirmed. */
const deny: KeyRule = ({ body }, reread) => {
  const isPast = (view: View) => hasInputBox(view) || flow(reread(view)?.body ?? body) !== flow(body);
  return [{ keys: ESCAPE, followUp: { keys: ENTER, isShown: asksForAReason, isPast } }];
};
const ANSWER_KEYS = { allow, deny };
const asks = (title: string) => new RegExp(`^△ Permission required ${title}`);
const outside = { says: asks('← Access external directory'), subject: titled('directory', false), ...ANSWER_KEYS };

export const opencodeScreen = tableAdapter({
  guardMs: 0,
  // OpenCode draws a panel before its subject, and shows an answered one again for a moment.
  steadyMs: 150,
  panel,
  modelsQuestion: questionMenu,
  inputBox: {
    isShown: hasInputBox,
    isWorking: ({ rows }) => /\besc (?:again to )?interrupt/.test(flow(rows.slice(-3))),
  },
  dialogs: [
    { name: 'question', kind: 'question', says: /^Question / },
    { name: 'command', kind: 'command', says: asks('# '), subject: command, ...ANSWER_KEYS },
    // A patch of several files is named by only one of them.
    { name: 'edit', kind: 'edit', says: asks('→ Edit '), subject: titled('Edit', false), ...ANSWER_KEYS },
    { name: 'read', kind: 'read', says: asks('→ Read '), subject: titled('Read', false), ...ANSWER_KEYS },
    { name: 'fetch', kind: 'fetch', says: asks('% WebFetch '), subject: titled('WebFetch', true), ...ANSWER_KEYS },
    { name: 'MCP call', kind: 'mcp', says: asks('⚙ Call tool '), subject: tool, ...ANSWER_KEYS },
    { name: 'read outside the project', kind: 'read', when: lastStepReads, ...outside },
    { name: 'access outside the project', kind: 'trust', ...outside },
    // Confirming would allow for ever, so this has no keys and can be answered only in the terminal.
    {
      name: 'always allow',
      kind: 'confirm',
      says: /^△ Always allow/,
      subject: ({ body }) => ({ text: flow(body), exact: false }),
    },
  ],
});
