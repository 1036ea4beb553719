/** One row or button of a menu that the selection can rest on. */
export interface ScreenOption {
  readonly label: string;
  readonly detail?: string | undefined;
  readonly focused: boolean;
  /** Absent if it has no box to tick. */
  readonly checked?: boolean | undefined;
  /** It is no answer in itself: it is disabled or a heading, leads to the text field, or hands in what is ticked. */
  readonly role?: 'unavailable' | 'field' | 'submit' | undefined;
}

export interface MenuKeys {
  readonly previous: string;
  readonly next: string;
  readonly tick: string;
  readonly confirm: string;
}

export interface TextField {
  /** What it holds, without any placeholder. Undefined until it is opened. */
  readonly text: string | undefined;
  /** It is for a secret, of which not even a mask may be drawn. */
  readonly mayShowNothing?: boolean;
  /** The key that opens it, once its option is selected. */
  readonly opensWith?: string;
}

/** A widget that is operated with keys, as one reading of the screen shows it: options, a text field, or both. */
export interface ScreenMenu {
  /** The question, which stays as it is while the selection moves. */
  readonly heading: string;
  readonly isHeadingWhole: boolean;
  readonly options: readonly ScreenOption[];
  readonly multiple: boolean;
  readonly hasMore: boolean;
  readonly keys: MenuKeys;
  readonly field?: TextField | undefined;
  /** The selection must be on the option with the role `submit` when the ticks are confirmed. */
  readonly hasSubmit?: boolean;
}

export const isChoosable = ({ role }: ScreenOption): boolean => role === undefined;

export function haveSameOptions(one: ScreenMenu | undefined, other: ScreenMenu | undefined): boolean {
  const labels = (menu: ScreenMenu | undefined) => JSON.stringify(menu?.options.map(({ label }) => label));
  return labels(one) === labels(other);
}
