import { question, type ScreenDialog } from './adapter.js';
import { typedKeys } from './keys.js';
import { PAGER_STATUS } from './unknown-dialog.js';
import type { View } from '../screen/view.js';

/** How long a screen must be still before its program is checked for a wait that nobody can see. */
export const STILL_MS = 3_000;
/** A pager has shown what it was asked to, and most often someone is reading that. */
const PAGER_STILL_MS = 15_000;
/** The kernel is asked twice, since its threads cannot all be seen at one instant. */
const STEADY_MS = 250;

interface Stillness {
  readonly forMs: number;
  /** Differs after any output or key. */
  readonly identity: string;
  /** The adapter knows this program's own full screen, and has not found it to wait there. */
  readonly isScreenKnown: boolean;
}

/** A program that asks nothing that can be read, yet can only be waiting for its terminal. */
export function silentWait(view: View, { forMs, identity, isScreenKnown }: Stillness): ScreenDialog | undefined {
  const { wait, state, screen } = view;
  if (!wait || wait.isShell) return undefined;
  // An editor keeps timers, and some keep a socket, but a full screen that stands still is there to take keys.
  const isEditor = screen.alternate && !state.canonical && !isScreenKnown && wait.besides !== 'work';
  if (wait.besides !== 'nothing' && !isEditor) return undefined;
  if (isPager(view) && forMs < PAGER_STILL_MS) return undefined;

  const takesText = state.canonical && state.reading === 'yes';
  const isSecret = takesText && !state.echo;
  const summary = `${wait.name} is waiting for input, and shows no question that Belay can read`;
  return {
    rule: 'silent wait',
    question: question(isSecret ? 'credential' : 'other', summary, { takesText, ...(!isSecret && { silent: true }) }),
    identity: `${identity} ${wait.readers}`,
    keys: {},
    keysForText: (text) => typedKeys({ text, is: isSecret ? 'secret' : 'text', atCursor: false }, state.canonical),
    steadyMs: STEADY_MS,
  };
}

function isPager({ state, screen, rows }: View): boolean {
  const isOnStatusRow = screen.alternate && screen.cursor.row === screen.size.rows - 1;
  return !state.canonical && (isOnStatusRow || PAGER_STATUS.test(rows.at(-1) ?? ''));
}
