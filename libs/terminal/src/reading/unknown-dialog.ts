import { question, type ScreenDialog } from './adapter.js';
import type { View } from '../screen/view.js';
import { markedMenu, numberedMenu } from './menu.js';
import { flow, isBlank, trimBlank, type Rows } from './rows.js';
import { isKeyHint, namesASecret, withoutTicking } from './wording.js';

/** Longer than any adapter's own wait, so that a known dialog that is half drawn is not taken for an unknown one. */
const STEADY_MS = 400;
const HEADING_ROWS_MAX = 12;
export const PAGER_STATUS = /^:$|\(END\)|--More--|\bq to quit\b/;
const ENTER_DECIDES = /\bpress enter\b|(?:\benter|⏎):? (?:to )?(?:confirm|select|submit|continue|save)/i;
const BUTTONS = /(?:<\s*\p{L}+\s*>.*){2}|<\s*OK\s*>/u;

interface Found {
  readonly rule: string;
  /** The text that says what is asked, which stays as it is while a person moves the selection or types. */
  readonly heading: Rows;
  /** It has options, so it does not ask for a secret even if it names one. */
  readonly hasOptions: boolean;
}

/** Finds anything shaped like a dialog at the foot of the screen. Keys are never guessed, so it offers no answers. */
export function unknownDialog(view: View, { footerSuffices = false } = {}): ScreenDialog | undefined {
  const last = view.rows.at(-1);
  if (last === undefined || PAGER_STATUS.test(last)) return undefined;
  const rows = trimBlank(view.rows.map(withoutFrame));
  const found =
    railPrompt(view.rows) ?? menu(rows, view) ?? buttons(rows) ?? (footerSuffices ? footer(rows) : undefined);
  if (!found) return undefined;
  const heading = trimBlank(found.heading.slice(-HEADING_ROWS_MAX));
  const summary = heading.findLast((row) => /[?:]$/.test(row)) ?? heading.findLast((row) => !isBlank(row));
  const kind = !found.hasOptions && namesASecret(flow(heading)) ? 'credential' : 'other';
  return {
    rule: found.rule,
    question: question(kind, summary ?? 'A dialog that Belay does not know'),
    identity: withoutTicking(flow(heading)),
    keys: {},
    steadyMs: STEADY_MS,
  };
}

function withoutFrame(row: string): string {
  if (/^[\s─━═╌╭╮╰╯┌┐└┘+-]*$/.test(row)) return '';
  return row.replace(/^\s*[│┃║|] ?/, '').replace(/\s*[│┃║|]$/, '');
}

/** A prompt in the style of the clack library: an active mark, a line down the left and a closing corner. */
function railPrompt(rows: Rows): Found | undefined {
  const start = rows.findLastIndex((row) => !/^[│|└—](?: |$)/.test(row));
  const heading = /^[◆▲*] {2}(.+)/.exec(rows[start] ?? '')?.[1];
  if (heading === undefined || !/^[└—]/.test(rows.at(-1) ?? '')) return undefined;
  return { rule: 'rail prompt', heading: [heading], hasOptions: rows.slice(start).some((row) => /[●○◻◼]/.test(row)) };
}

function menu(rows: Rows, { screen }: View): Found | undefined {
  const numbered = numberedMenu(rows);
  const found = numbered?.options.some((option) => option.selected) ? numbered : markedMenu(rows);
  if (!found || found.above.every(isBlank)) return undefined;
  // A chat's input line has the same marker, but keeps the cursor.
  if (found !== numbered && screen.cursor.visible && /^\s*[❯›>] /.test(screen.row(screen.cursor.row))) return undefined;
  return isFooter(found.below) ? { rule: 'menu', heading: found.above, hasOptions: true } : undefined;
}

/** Only key hints and a short status. Anything else below a menu is later output, so the menu is over. */
function isFooter(rows: Rows): boolean {
  const text = rows.filter((row) => !isBlank(row) && !/^\s+\S.{0,30}$/.test(row));
  const [first, ...wrapped] = text;
  if (first === undefined) return true;
  return (
    isKeyHint(flow(text)) &&
    wrapped.length <= 2 &&
    wrapped.every((row) => isKeyHint(row) || /^\s*\p{Ll}.*\p{L}$/u.test(row))
  );
}

/** A curses box, as of pinentry, dialog or whiptail. */
function buttons(rows: Rows): Found | undefined {
  if (!BUTTONS.test(rows.at(-1) ?? '')) return undefined;
  const heading = rows.slice(0, -1).map((row) => row.replace(/\s*[*_]{3,}.*/, ''));
  return { rule: 'buttons', heading, hasOptions: false };
}

function footer(rows: Rows): Found | undefined {
  const hint = rows.findLastIndex((row) => ENTER_DECIDES.test(row));
  if (hint < 0 || hint < rows.length - 2) return undefined;
  // A text field changes with each key.
  const heading = rows.slice(0, hint).filter((row) => !/^\s*[❯›>]/.test(row));
  return { rule: 'key hints', heading, hasOptions: false };
}
