import type { KeyRule, Panel } from './dialog-table.js';
import { DOWN, ENTER, UP } from './keys.js';

/** The digit of the option with this label, for menus where a digit acts at once. */
export function digitOf(label: RegExp): KeyRule {
  return ({ options }) => {
    const digit = options.find((option) => label.test(option.label))?.digit;
    return digit === undefined ? undefined : [{ keys: digit }];
  };
}

export function press(keys: string): KeyRule {
  return () => [{ keys }];
}

/** Moves to the option with this label, and presses Enter only once the marker is seen on it. */
export function select(label: RegExp): KeyRule {
  return ({ options }, reread) => {
    const from = options.findIndex((option) => option.selected);
    const to = options.findIndex((option) => label.test(option.label));
    if (from < 0 || to < 0) return undefined;
    const moves = Array.from({ length: Math.abs(to - from) }, (_, step) => ({
      keys: to > from ? DOWN : UP,
      afterMs: step === 0 ? 0 : 50,
    }));
    return [...moves, { keys: ENTER, ready: (view) => isSelected(reread(view), label) }];
  };
}

export function isSelected(panel: Panel | undefined, label: RegExp): boolean {
  return panel?.options.some((option) => option.selected && label.test(option.label)) ?? false;
}
