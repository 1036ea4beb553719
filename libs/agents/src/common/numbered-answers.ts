import type { ScreenMenu, ScreenOption } from '#terminal/reading/menu-shape';
import { flow, isBlank, type Rows } from '#terminal/reading/rows';

const ANSWER = /^(?<margin> *(?:[❯›●] )?)(?<digit>\d)\. +(?:\[(?<box>.)\] )?(?<label>.*)$/;

export interface NumberedAnswers {
  readonly above: Rows;
  readonly options: readonly ScreenOption[];
  /** The index of each one's row. */
  readonly rows: readonly number[];
}

/**
 * The answers that a model offers to its own question: the lowest rows that count up with their digits in this column.
 * What it says about each is indented further, so cannot pass for another.
 */
export function numberedAnswers(rows: Rows, column: number): NumberedAnswers | undefined {
  const found: { at: number; digit: number; option: ScreenOption }[] = [];
  let end = rows.length;
  for (let at = end - 1; at >= 0 && found[0]?.digit !== 1; at--) {
    const row = rows[at] ?? '';
    const { margin = '', digit, box, label = '' } = ANSWER.exec(row)?.groups ?? {};
    if (digit === undefined || margin.length !== column) {
      if (found.length > 0 && !isBlank(row) && row.search(/\S/) <= column) break;
      continue;
    }
    if (found[0] && Number(digit) !== found[0].digit - 1) break;
    const detail = flow(rows.slice(at + 1, end).filter((under) => under.search(/\S/) > column));
    const checked = box === undefined ? undefined : box !== ' ';
    found.unshift({ at, digit: Number(digit), option: { label, detail, focused: !isBlank(margin), checked } });
    end = at;
  }
  if (found.length === 0) return undefined;
  return { above: rows.slice(0, end), options: found.map(({ option }) => option), rows: found.map(({ at }) => at) };
}

/** The answer that leads to a text field. Its label is left out, since typed text may take its place. */
export function fieldOption({ focused, checked }: ScreenOption): ScreenOption {
  return { label: '', focused, checked, role: 'field' };
}

/** For a list whose last answer is itself a text field, which shows its placeholder until something is typed. */
export function withInlineField(
  options: readonly ScreenOption[],
  { placeholder, isInField }: { readonly placeholder: string; readonly isInField: boolean },
): Pick<ScreenMenu, 'options' | 'field'> {
  const last = options.at(-1);
  const isTyping = isInField && last?.focused === true;
  if (!last || !(isTyping || last.label === placeholder)) return { options };
  const text = last.label === placeholder ? '' : `${last.label} ${last.detail ?? ''}`;
  return {
    options: [...options.slice(0, -1), fieldOption(last)],
    // Among boxes to tick, text would be one answer more and not the answer.
    field: last.checked === undefined ? { text: isTyping ? text : undefined } : undefined,
  };
}

/** The page after the last of several questions, which has nothing to select and takes Enter. */
export const SUBMIT_ONLY: readonly ScreenOption[] = [{ label: 'Submit answers', focused: true }];
