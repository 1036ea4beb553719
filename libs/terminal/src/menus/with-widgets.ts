import type { Adapter, ScreenDialog } from '../reading/adapter.js';
import { lineDialog } from '../reading/line-dialog.js';
import { menuDialog } from '../reading/menu-dialog.js';
import type { View } from '../screen/view.js';
import { cursesMenu } from './curses-box.js';
import { optionList } from './option-list.js';
import { ONE_KEY_CONFIRM, questionMarkMenu } from './question-mark.js';
import { railMenu } from './rail.js';
import { screenMenu } from './screen-menu.js';
import { styledLines } from './styled-lines.js';

const READERS = { 'rail widget': railMenu, 'box widget': cursesMenu, 'question mark widget': questionMarkMenu };

/** Looks for the widget of a prompt library first, since read as a line it would take text that it ignores. */
export function withWidgets(adapter: Adapter): Adapter {
  return {
    ...adapter,
    read(view) {
      const dialog = mayShowAWidget(view) ? (widgetDialog(view) ?? oneKeyConfirm(view)) : undefined;
      if (dialog) return { dialog, activity: 'unknown' };
      const reading = adapter.read(view);
      return reading.dialog?.rule === 'menu' ? { ...reading, dialog: withOptions(reading.dialog, view) } : reading;
    },
  };
}

/** Spares a plain question the cost of reading the whole screen. */
function mayShowAWidget({ screen }: View): boolean {
  return !screen.cursor.visible || screen.alternate || screen.line(screen.cursor.row).text.startsWith('? ');
}

/** A list with a pointer, in no known style. Where its question begins is a guess, so only a person may choose. */
function withOptions(dialog: ScreenDialog, view: View): ScreenDialog {
  const options = view.state.canonical ? [] : (optionList(styledLines(view, 0))?.options ?? []);
  if (options.length < 2 || !options.some(({ focused }) => focused)) return dialog;
  const menu = screenMenu(dialog.question.summary, options);
  return { ...dialog, menu, question: { ...dialog.question, menu: menuDialog(dialog.rule, menu).question.menu } };
}

function widgetDialog(view: View): ScreenDialog | undefined {
  for (const [rule, read] of Object.entries(READERS)) {
    const menu = read(view);
    if (!menu) continue;
    const { canonical, reading } = view.state;
    if (canonical || reading === 'no') return undefined;
    // Unless something is known to read, what is drawn may be left over from a program that has ended.
    const isHeadingWhole = menu.isHeadingWhole && reading !== 'unknown';
    return menuDialog(rule, { ...menu, isHeadingWhole }, { yesAllows: true });
  }
  return undefined;
}

/** The cursor stands inside this question, so what is left of it is not all that is asked. */
function oneKeyConfirm(view: View): ScreenDialog | undefined {
  const { screen, line } = view;
  if (screen.cursor.visible || !line?.text.startsWith('? ')) return undefined;
  const text = ONE_KEY_CONFIRM.exec(screen.line(view.rows.length - 1).text.trimEnd())?.[1];
  if (text === undefined || view.state.canonical || view.state.reading === 'no') return undefined;
  const asked = { rule: 'yes or no', kind: 'confirm', answers: { allow: 'y', deny: 'n' }, takesText: false } as const;
  return lineDialog(view, { ...line, text }, asked);
}
