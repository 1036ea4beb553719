import { screenMenu } from '#terminal/menus/screen-menu';
import type { ScreenMenu, ScreenOption } from '#terminal/reading/menu-shape';
import { flow, isBlank, trimBlank, type Box } from '#terminal/reading/rows';
import { numberedAnswers, SUBMIT_ONLY, withInlineField } from '../common/numbered-answers.js';

const DIGIT_COL = 2;
const SCROLL_MARK = /^[▲▼]$/;
const DONE = /^[● ] +Done$/;
const NOT_THE_QUESTION = /^← .* →$|^\(Select all that apply\)$/;

/** The dialog of the ask_user tool. */
export function modelsQuestion({ rows, whole }: Box): ScreenMenu | undefined {
  const footer = rows.findLastIndex(isBlank);
  const hints = flow(rows.slice(footer));
  if (!whole || rows[0] !== 'Answer Questions' || !/^Enter to .*Esc to cancel$/.test(hints)) return undefined;
  const hasMore = rows.some((row) => SCROLL_MARK.test(row));
  const body = trimBlank(rows.slice(1, footer).filter((row) => !NOT_THE_QUESTION.test(row) && !SCROLL_MARK.test(row)));
  if (hints.includes('to edit answers')) return screenMenu(flow(body), SUBMIT_ONLY);
  const isInField = hints.startsWith('Enter to submit');
  const multiple = rows.includes('(Select all that apply)');
  const done = multiple ? body.findLastIndex((row) => DONE.test(row)) : -1;
  const hasDone = done >= 0 && flow(body.slice(done + 1)) === 'Finish selection';
  const answers = numberedAnswers(body.slice(0, hasDone ? done : undefined), DIGIT_COL);
  if (!answers) return undefined;
  const { options, field } = withInlineField(answers.options, { placeholder: 'Enter a custom value', isInField });
  const all = options.map((option): ScreenOption => {
    return option.detail === 'Select all options' ? { ...option, role: 'unavailable' } : option;
  });
  if (hasDone) all.push({ label: 'Done', focused: body[done]?.startsWith('●') ?? false, role: 'submit' });
  // The field takes or gives up the keys a frame after the mark has moved. Until the hints follow, nothing is selected.
  const isSettled = isInField === all.some(({ role, focused }) => role === 'field' && focused);
  const shown = isSettled ? all : all.map((option) => ({ ...option, focused: false }));
  // The field is the last answer, so in a list that scrolls it is often out of sight.
  const hiddenField = hasMore && !multiple ? { text: undefined } : undefined;
  return screenMenu(flow(answers.above), shown, {
    field: field ?? hiddenField,
    multiple,
    hasSubmit: multiple,
    hasMore,
  });
}
