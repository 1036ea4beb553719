// The web app loads this file, so it imports nothing.

export interface MenuOption {
  readonly label: string;
  /** What the menu says about it. */
  readonly detail?: string;
  /** Whether it is ticked, in a menu that takes several. */
  readonly checked?: boolean;
  /** In a menu of just Yes and No, choosing it is the same as this decision. */
  readonly means?: 'allow' | 'deny';
}

/** The options that a question is answered with. */
export interface Menu {
  readonly options: readonly MenuOption[];
  /** Any number of them can be ticked. */
  readonly multiple: boolean;
  /** The list scrolls, so there may be options that are not listed. */
  readonly hasMore: boolean;
}

export interface ChosenOption {
  /** Its place among the listed options, from 1. Null for one that has to be found by its label. */
  readonly number: number | null;
  readonly label: string;
}

export const OPTIONS_MAX = 200;
export const LABEL_CHARS_MAX = 500;

const DIGITS = /^\d+$/;

/** Where a label is itself a number, digits name the label and never a place in the list. */
export function takesNumbers(options: readonly MenuOption[]): boolean {
  return !options.some(({ label }) => DIGITS.test(label));
}

/** What a person means by a word: the number that the list shows, or else a label. */
export function numberOrLabel({ options }: Menu, word: string): number | string {
  return DIGITS.test(word) && takesNumbers(options) ? Number(word) : word;
}

/** The options that were named by number or by label. Undefined unless each is one option, and the menu takes that many. */
export function chooseFrom(menu: Menu, named: readonly (number | string)[]): ChosenOption[] | undefined {
  if (menu.multiple ? named.length > OPTIONS_MAX : named.length !== 1) return undefined;
  const found = named.flatMap((name) => optionNamed(menu, name) ?? []);
  if (found.length < named.length) return undefined;
  return [...new Map(found.map((option) => [option.number ?? option.label, option])).values()];
}

function optionNamed({ options, hasMore }: Menu, name: number | string): ChosenOption | undefined {
  const listed = options.map(({ label }, at) => ({ number: at + 1, label }));
  if (typeof name === 'number') return listed[name - 1];
  const [match, another] = listed.filter(({ label }) => label === name);
  if (match) return another ? undefined : match;
  const isLabel = name.trim() !== '' && name.length <= LABEL_CHARS_MAX && !/\p{C}/u.test(name);
  return hasMore && isLabel ? { number: null, label: name } : undefined;
}

/** The decision that this choice amounts to, if it is Yes or No. */
export function meaningOf({ options }: Menu, [chosen]: readonly ChosenOption[]): MenuOption['means'] {
  return options[(chosen?.number ?? 0) - 1]?.means;
}

export function chosenInWords(chosen: readonly ChosenOption[]): string {
  return chosen.map(({ label }) => `"${label}"`).join(', ') || 'none of the options';
}
