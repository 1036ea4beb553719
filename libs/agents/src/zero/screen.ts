import type { PromptKind } from '#domain/question';
import { tableAdapter, type DialogRule, type KeyRule, type Panel } from '#terminal/reading/dialog-table';
import { flow, trimBlank } from '#terminal/reading/rows';
import type { Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';

const BADGE = /^(?:PERMISSION|PEER MESSAGE)\b/;
const HOT_KEY = / \[[a-z]\]$/;
/** Room for an input box and a status line. A card further up has scrolled into the transcript. */
const ROWS_BELOW_MAX = 8;

/** A narrow terminal has no side borders, so the card is known by its badge, its allow row and its footer together. */
function panel(view: View): Panel | undefined {
  const rows = view.rows.map((row) => row.replace(/^ {0,2}│|│$/g, '').trim());
  const footer = rows.findLastIndex((row) => row.startsWith('↑↓ move'));
  const top = rows.slice(0, Math.max(footer, 0)).findLastIndex((row) => BADGE.test(row));
  if (top < 0 || rows.length - footer > ROWS_BELOW_MAX || !/^ {0,2}╭?─{8}/.test(view.rows[top - 1] ?? ''))
    return undefined;
  const card = rows.slice(top, footer);
  const options = card.filter((row) => HOT_KEY.test(row)).map((label) => ({ label, selected: label.startsWith('▸') }));
  if (!options.some(({ label }) => label.endsWith('[a]'))) return undefined;
  const firstOption = card.findIndex((row) => HOT_KEY.test(row));
  return { body: trimBlank(card.slice(0, firstOption)), whole: true, options };
}

/** Never exact: the card does not hold the command, and it cuts a path at 80 characters. */
function subject({ body }: Panel): Subject {
  const scope = body.flatMap((row) => /^(?:scope|target): (.+)/.exec(row)?.[1] ?? []).at(-1);
  return { text: scope ?? flow(body.slice(1)), exact: false };
}

/** Sends the letter alone, if the card offers it. Enter would confirm the selection, and Esc does not deny. */
function hotKey(letter: string): KeyRule {
  return ({ options }) => (options.some(({ label }) => label.endsWith(`[${letter}]`)) ? [{ keys: letter }] : undefined);
}

const COMMON_PARTS = { subject, allow: hotKey('a'), deny: hotKey('d') };

function sideEffect(name: string, kind: PromptKind): DialogRule {
  return { name, kind, says: new RegExp(`^PERMISSION \\S+ ${name}\\b`), ...COMMON_PARTS };
}

export const zeroScreen = tableAdapter({
  guardMs: 200,
  steadyMs: 100,
  panel,
  dialogs: [
    sideEffect('shell', 'command'),
    sideEffect('read', 'read'),
    sideEffect('write', 'write'),
    sideEffect('network', 'fetch'),
    // Allow is not offered: here it would last for Zero's whole task, and Belay's allow always means once.
    { name: 'grant', kind: 'trust', says: /Grant requested permissions\?/, subject, deny: COMMON_PARTS.deny },
    { name: 'other card', kind: 'confirm', says: BADGE, ...COMMON_PARTS },
  ],
});
