import { LIST_KEYS, screenMenu } from '#terminal/menus/screen-menu';
import { ENTER } from '#terminal/reading/keys';
import type { ScreenMenu } from '#terminal/reading/menu-shape';
import { flow, isBlank, trimBlank, type Rows } from '#terminal/reading/rows';
import { fieldOption, numberedAnswers, SUBMIT_ONLY } from '../common/numbered-answers.js';

const PLACEHOLDER = 'Type your own answer';
/** Enter ticks a box, and Tab goes on to the next page. */
const TICK_KEYS = { ...LIST_KEYS, tick: ENTER, confirm: '\t' };

/** The panel of the question tool, from the rows inside it. Only colour shows the selection. */
export function modelsQuestion(inside: Rows, isHighlighted: (row: number) => boolean): ScreenMenu | undefined {
  const footer = inside.findLastIndex((row) => !isBlank(row));
  const hints = inside[footer] ?? '';
  if (!/^(?:⇆ tab|↑↓ select) .*esc dismiss$/.test(hints)) return undefined;
  const tabs = hints.startsWith('⇆') ? inside.findIndex((row) => / Confirm$/.test(row)) : -1;
  const body = inside.slice(0, footer).map((row, at) => (at <= tabs ? '' : row));
  if (!hints.includes('↑↓')) return screenMenu(flow(body), SUBMIT_ONLY);
  const answers = numberedAnswers(body, 0);
  if (!answers) return undefined;
  const shown = answers.options.map((option, at) => ({
    ...option,
    // An answer that was given earlier is marked.
    label: option.label.replace(/ ✓$/, ''),
    focused: isHighlighted(answers.rows[at] ?? -1),
  }));
  const heading = flow(trimBlank(answers.above)).replace(/ \(select all that apply\)$/, '');
  const last = shown.at(-1);
  const own = last?.label === PLACEHOLDER ? last : undefined;
  const options = own ? [...shown.slice(0, -1), fieldOption(own)] : shown;
  if (last?.checked !== undefined) return screenMenu(heading, options, { keys: TICK_KEYS });
  const text = own?.detail ? own.detail.replace(PLACEHOLDER, '') : undefined;
  return screenMenu(heading, options, { field: own && { text, opensWith: ENTER } });
}
