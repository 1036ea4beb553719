import type { Adapter, ScreenDialog, ScreenReading } from './adapter.js';
import { ENTER, lineKeys } from './keys.js';
import { anyLineDialog } from './line-dialog.js';
import { unknownDialog } from './unknown-dialog.js';
import { isCommandPrompt } from './wording.js';
import type { View } from '../screen/view.js';

/** A prompt of signs alone, such as `>>>`. */
const BARE_PROMPT_CHARS = 3;

/** The adapter for any program. It goes by the screen, the terminal's mode, and whether the program is reading. */
export const anyProgram: Adapter = {
  guardMs: 0,
  lineOriented: true,
  read(view): ScreenReading {
    const line = anyLineDialog(view);
    // In line mode the question is at the cursor. In raw mode that line may be the heading of a menu.
    if (line && (line.question.choices.includes('deny') || (view.state.canonical && view.state.reading === 'yes'))) {
      return { dialog: line, activity: 'unknown' };
    }
    const dialog = drawnDialog(view) ?? line;
    const idle = !dialog && isAtCommandPrompt(view) && isReading(view);
    return { dialog, activity: idle ? 'idle' : 'unknown' };
  },
  keysForLine: (text, view) => lineKeys(text, view.screen.bracketedPaste, mayTakeALine),
};

/** A line that nothing is reading stays queued in the kernel, and would answer whatever is asked next. */
function mayTakeALine({ state }: View): boolean {
  return !(state.canonical && state.reading === 'no');
}

function isAtCommandPrompt(view: View): boolean {
  const { line } = view;
  if (!line || !isCommandPrompt(line.text)) return false;
  if (!line.above) return true;
  // Once a command was entered, whatever reads is that command. Finished output can end as a prompt does: `<a@b.test>`.
  return !line.typedAt && (line.text.length <= BARE_PROMPT_CHARS || view.wait?.isShell === true);
}

function isReading({ state }: View): boolean {
  return state.reading === 'yes' || state.reading === 'listening';
}

function drawnDialog(view: View): ScreenDialog | undefined {
  const dialog = unknownDialog(view);
  if (!dialog) return undefined;
  const { canonical, reading } = view.state;
  // pinentry draws and reads from outside the foreground group, but it does take the terminal out of line mode.
  if (reading === 'no' && (canonical || dialog.rule !== 'buttons')) return undefined;
  const takesText = dialog.question.kind === 'credential' || (canonical && reading === 'yes');
  if (!takesText) return dialog;
  return { ...dialog, question: { ...dialog.question, takesText }, keysForText: (text) => [{ keys: text + ENTER }] };
}
