import { DOWN, ENTER, UP } from '../reading/keys.js';
import type { MenuKeys, ScreenMenu, ScreenOption } from '../reading/menu-shape.js';

export const LIST_KEYS: MenuKeys = { previous: UP, next: DOWN, tick: ' ', confirm: ENTER };
export const ROW_KEYS: MenuKeys = { ...LIST_KEYS, previous: '\x1b[D', next: '\x1b[C' };

/** Builds a menu that is an upright list, all of it on the screen, unless `known` says otherwise. */
export function screenMenu(
  heading: string,
  options: readonly ScreenOption[],
  known: Partial<ScreenMenu> = {},
): ScreenMenu {
  const multiple = options.some(({ checked }) => checked !== undefined);
  return { heading, isHeadingWhole: true, options, multiple, hasMore: false, keys: LIST_KEYS, ...known };
}
