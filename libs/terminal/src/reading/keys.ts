import type { Keys, TypedAnswer } from './adapter.js';
import type { View } from '../screen/view.js';

export const ENTER = '\r';
export const ESCAPE = '\x1b';
export const UP = '\x1b[A';
export const DOWN = '\x1b[B';

/** An Enter that follows text more closely is taken for part of a paste. */
export const ENTER_AFTER_MS = 200;

/** In line mode the Enter is needed. A program that reads keys may act without one. */
export function typedKeys(typed: TypedAnswer, canonical: boolean): Keys {
  return [{ keys: canonical || typed.text === '' ? typed.text + ENTER : typed.text, typed }];
}

/** A line of free text, then its Enter on its own. */
export function lineKeys(text: string, bracketed: boolean, ready?: (view: View) => boolean): Keys {
  // Without an escape of its own the text cannot end the paste early.
  const plain = text.replaceAll(ESCAPE, '');
  return [
    { keys: bracketed ? `\x1b[200~${plain}\x1b[201~` : plain, ready, isDrawn: bracketed },
    { keys: ENTER, afterMs: ENTER_AFTER_MS },
  ];
}
