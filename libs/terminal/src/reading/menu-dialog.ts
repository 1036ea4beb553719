import { LABEL_CHARS_MAX, OPTIONS_MAX, type Menu, type MenuOption } from '#domain/menu';
import { CHOICES } from '#domain/question';
import { question, type ScreenDialog } from './adapter.js';
import { isChoosable, type ScreenMenu } from './menu-shape.js';
import { subjectIn } from './subject.js';
import { namesASecret, withoutTicking } from './wording.js';

const STEADY_MS = 150;

/**
 * The dialog that a menu is. With `yesAllows`, one of just Yes and No is a yes/no question like any other. That must
 * not hold for a question that a model wrote, or it could pass one off as a request for permission.
 */
export function menuDialog(rule: string, menu: ScreenMenu, { yesAllows = false } = {}): ScreenDialog {
  const { heading, field } = menu;
  const listed = listedIn(menu, yesAllows);
  const choices = CHOICES.filter((choice) => listed?.options.some(({ means }) => means === choice));
  const isSecret = !listed && field !== undefined && namesASecret(heading);
  const kind = isSecret
    ? 'credential'
    : choices.length > 0
      ? 'confirm'
      : menu.options.length > 0 || field
        ? 'question'
        : 'other';
  return {
    rule,
    question: question(kind, heading || 'A menu with no question', {
      subject: isSecret || heading === '' ? null : heading,
      exact: !isSecret && (subjectIn([heading], menu.isHeadingWhole)?.exact ?? false),
      choices,
      takesText: field !== undefined,
      ...(listed && { menu: listed }),
    }),
    identity: withoutTicking(heading),
    keys: {},
    menu,
    steadyMs: STEADY_MS,
  };
}

function listedIn({ options: rows, multiple, hasMore }: ScreenMenu, yesAllows: boolean): Menu | undefined {
  const choosable = rows.filter(isChoosable);
  if (choosable.length === 0) return undefined;
  const isYesNo =
    yesAllows &&
    !multiple &&
    choosable
      .map(({ label }) => label.toLowerCase())
      .sort()
      .join() === 'no,yes';
  const options = choosable.slice(0, OPTIONS_MAX).map(({ label, detail, checked }): MenuOption => ({
    label,
    ...(detail && { detail: detail.slice(0, LABEL_CHARS_MAX) }),
    ...(multiple && { checked: checked === true }),
    ...(isYesNo && { means: /^y/i.test(label) ? 'allow' : 'deny' }),
  }));
  return { options, multiple, hasMore: hasMore || choosable.length > OPTIONS_MAX };
}
