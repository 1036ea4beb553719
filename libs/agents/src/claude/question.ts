import { screenMenu } from '#terminal/menus/screen-menu';
import type { ScreenMenu } from '#terminal/reading/menu-shape';
import { flow, isRule } from '#terminal/reading/rows';
import type { View } from '#terminal/screen/view';
import { numberedAnswers, withInlineField } from '../common/numbered-answers.js';

const DIGIT_COL = 4;
const SUBMIT = /^ {2}([❯ ]) {4}(Next|Submit)$/;

/** The dialog of the AskUserQuestion tool. */
export function modelsQuestion({ rows }: View): ScreenMenu | undefined {
  const [title = '', ...region] = rows.slice(rows.findLastIndex(isRule) + 1);
  const footer = region.findLastIndex((row) => row.startsWith('  ↑/↓ to navigate'));
  const hints = flow(region.slice(footer));
  if (!/^ {2}Ask\b/.test(title) || footer < 0 || !/esc to cancel$/i.test(hints)) return undefined;
  const body = region.slice(0, footer);
  const submitAt = body.findLastIndex((row) => row !== '');
  const [, pointer, submit] = (body.some((row) => /\d\. \[.\] /.test(row)) && SUBMIT.exec(body[submitAt] ?? '')) || [];
  const answers = numberedAnswers(body.slice(0, submit ? submitAt : undefined), DIGIT_COL);
  if (!answers) return undefined;
  const isInField = hints.includes('ctrl+g');
  const { options, field } = withInlineField(answers.options, { placeholder: 'Type something else', isInField });
  const last = submit ? [{ label: submit, focused: pointer === '❯', role: 'submit' as const }] : [];
  return screenMenu(flow(answers.above), [...options, ...last], { field, hasSubmit: submit !== undefined });
}
