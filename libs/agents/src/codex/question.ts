import { screenMenu } from '#terminal/menus/screen-menu';
import type { ScreenMenu } from '#terminal/reading/menu-shape';
import { flow, isBlank } from '#terminal/reading/rows';
import type { View } from '#terminal/screen/view';
import { fieldOption, numberedAnswers } from '../common/numbered-answers.js';

const DIGIT_COL = 4;
const TITLE = /^ {2}Question \d+\/\d+/;
const FOOTER = /^ {2}tab (?:to add|or esc to clear) notes\b/;
const LAST_ANSWER = /^ {2}[› ] \d\. None of the above/;
const NOTES_RULE = /^ {2}─{8}/;

/** The dialog of the request_user_input tool. Text is given as a note on its last answer, "None of the above". */
export function modelsQuestion({ rows }: View): ScreenMenu | undefined {
  const top = rows.findLastIndex((row) => TITLE.test(row));
  const footer = rows.findLastIndex((row) => FOOTER.test(row));
  if (top < 0 || footer < top || rows.slice(footer).some((row) => isBlank(row) || /^\S/.test(row))) return undefined;
  const body = rows.slice(top + 1, footer);
  const lastAnswer = body.findLastIndex((row) => LAST_ANSWER.test(row));
  const notesAt = body.findIndex((row, at) => lastAnswer >= 0 && at > lastAnswer && /^ {2}[›─]/.test(row));
  const answers = numberedAnswers(body.slice(0, notesAt < 0 ? undefined : notesAt), DIGIT_COL);
  if (!answers) return undefined;
  const options = answers.options.map((option, at, all) => {
    const [label = '', ...detail] = option.label.split(/ {2,}/);
    const isField = at === all.length - 1 && label === 'None of the above';
    return isField ? fieldOption(option) : { ...option, label, detail: flow([...detail, option.detail ?? '']) };
  });
  const notes = flow(body.slice(notesAt).filter((row) => !NOTES_RULE.test(row))).replace(/^› ?(?:Add notes$)?/, '');
  const field = { text: notesAt < 0 ? undefined : notes, opensWith: '\t' };
  return screenMenu(flow(answers.above), options, { field: options.at(-1)?.role && field });
}
