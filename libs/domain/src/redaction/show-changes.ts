import { structuredPatch } from 'diff';
import type { Change } from '../question.js';
import { displayText } from './display.js';
import type { Redactor } from './redactor.js';

/** Of all the changes of one request. Far more is read than shown, so that a secret at the edge is still recognised. */
const READ_CHARS_MAX = 400_000;
const SHOWN_CHARS_MAX = 60_000;
const SHOWN_LINES_MAX = 2000;
/** Finding the least difference takes the square of this. Past it, all of the old text is shown as replaced. */
const EDITS_MAX = 400;
const PATCH_MARKS: Readonly<Record<string, ChangedLine['mark']>> = { '+': 'added', '-': 'removed', ' ': 'kept' };

export interface ChangedLine {
  /** A `note` is no line of the file, but a heading of the patch or a remark of Belay's. */
  readonly mark: 'added' | 'removed' | 'kept' | 'note';
  readonly text: string;
}

export interface ShownChanges {
  readonly lines: readonly ChangedLine[];
  /** The request changes more than these lines. */
  readonly cut: boolean;
}

type Redact = (text: string) => string;

export function showChanges(changes: readonly Change[], redactor: Redactor): ShownChanges {
  let charsToRead = READ_CHARS_MAX;
  const redact = (text: string) => {
    const head = text.slice(0, Math.max(0, charsToRead));
    charsToRead -= text.length;
    return redactor.redact(head);
  };
  const lines: ChangedLine[] = [];
  let room = SHOWN_CHARS_MAX;
  for (const [at, change] of changes.entries()) {
    const heading = changes.length > 1 ? [note(`Change ${at + 1} of ${changes.length}`)] : [];
    for (const { mark, text } of [...heading, ...linesOf(change, redact)]) {
      if (room <= 0 || lines.length === SHOWN_LINES_MAX) return { lines, cut: true };
      const shown = displayText(text.replace(/\r$/, ''), room + 1);
      lines.push({ mark, text: shown });
      room -= shown.length;
    }
    if (charsToRead < 0) break;
  }
  return { lines, cut: room < 0 || charsToRead < 0 };
}

const note = (text: string): ChangedLine => ({ mark: 'note', text });

function marked(mark: ChangedLine['mark'], text: string): ChangedLine[] {
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n', SHOWN_LINES_MAX + 1);
  return lines.map((line) => ({ mark, text: line }));
}

function linesOf(change: Change, redact: Redact): ChangedLine[] {
  if ('patch' in change) return linesOfPatch(change.patch, redact);
  if ('content' in change)
    return [
      note(`${change.content ? 'The whole' : 'An empty'} file, in place of any that is there`),
      ...marked('added', redact(change.content)),
    ];
  const [before, after] = [redact(change.before), redact(change.after)];
  const scope = change.everywhere ? [note('Wherever this occurs in the file')] : [];
  if (before === after && change.before !== change.after) return [...scope, note('Only redacted text changes')];
  return [...scope, ...difference(before, after)];
}

function difference(before: string, after: string): ChangedLine[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: EDITS_MAX });
  if (!patch) return [...marked('removed', before), ...marked('added', after)];
  return patch.hunks.flatMap(({ lines }, at) => [
    ...(at > 0 ? [note('…')] : []),
    ...lines.flatMap((line) => {
      const mark = PATCH_MARKS[line.charAt(0)];
      return mark ? [{ mark, text: line.slice(1) }] : [];
    }),
  ]);
}

/** Neighbouring lines of one kind are redacted together and without their marks, since a key may span several. */
function linesOfPatch(patch: string, redact: Redact): ChangedLine[] {
  const stretches: { mark: ChangedLine['mark']; texts: string[] }[] = [];
  for (const line of patch.replace(/\n$/, '').split('\n', 2 * SHOWN_LINES_MAX)) {
    const mark = PATCH_MARKS[line.charAt(0)] ?? 'note';
    if (stretches.at(-1)?.mark !== mark) stretches.push({ mark, texts: [] });
    stretches.at(-1)?.texts.push(mark === 'note' ? line : line.slice(1));
  }
  return stretches.flatMap(({ mark, texts }) => marked(mark, redact(`${texts.join('\n')}\n`)));
}
