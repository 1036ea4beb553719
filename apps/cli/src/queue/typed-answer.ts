import type { AnswerBody } from '#contracts/api/http';
import { numberOrLabel, takesNumbers, type Menu } from '#domain/menu';
import type { Typing } from './layout.js';

/** The line begins with the boxes that are ticked already, so that Enter alone leaves them as they are. */
export function startChoosing({ options, multiple }: Menu): Typing {
  const ticked = options.flatMap(({ label, checked }, at) => (checked ? [takesNumbers(options) ? at + 1 : label] : []));
  return { of: multiple ? 'options' : 'option', text: ticked.join(', ') };
}

/** The answer that a finished input line stands for. */
export function typedAnswer({ of, text }: Typing, menu: Menu | undefined): AnswerBody {
  if (of === 'reason') return { decision: 'deny', reason: text.trim() || undefined };
  if (!menu || (of !== 'option' && of !== 'options')) return { text };
  const words = (of === 'options' ? text.split(',') : [text]).map((word) => word.trim()).filter(Boolean);
  return { options: words.map((word) => numberOrLabel(menu, word)) };
}
