import { CHOICES, type Choice, type PromptKind, type Question } from '#domain/question';
import { question, type ScreenDialog, type Keys } from './adapter.js';
import type { PromptLine } from '../screen/prompt-line.js';
import type { View } from '../screen/view.js';
import type { TerminalState } from '../screen/terminal-state.js';
import { typedKeys } from './keys.js';
import {
  asksForEnter,
  isCommandPrompt,
  isLabel,
  namesASecret,
  soundsLikeAQuestion,
  withoutTicking,
  yesAndNo,
} from './wording.js';

/** How long a question must be the last output, by how sure the kernel is that the program is reading. */
const STEADY_MS: Record<TerminalState['reading'], number> = { yes: 0, listening: 100, unknown: 500, no: 0 };
const FENCE_ROWS_MAX = 8;
const QUOTED = /^(?:> |\| .*\|.*\||(?:log|previous):)|^(["'`]).*\1$/;

export interface LineQuestion extends Partial<Question> {
  readonly rule: string;
  readonly kind: PromptKind;
  /** The text to type for each answer, without its Enter. */
  readonly answers?: Partial<Record<Choice, string>> | undefined;
}

/** The line at the cursor, unless the kernel or the screen shows that nothing waits there. */
export function liveLine(view: View): PromptLine | undefined {
  const { line } = view;
  if (!line?.atEnd) return undefined;
  const { reading } = view.state;
  if (reading === 'no') return undefined;
  return reading !== 'yes' && (QUOTED.test(line.text) || isInFence(view, line)) ? undefined : line;
}

/** The question at the cursor, by rules that fit any program. */
export function anyLineDialog(view: View): ScreenDialog | undefined {
  const text = view.line?.text ?? '';
  // Most output ends in a newline, and is ruled out here without the cost of asking the kernel.
  const soundsAsked = soundsLikeAQuestion(text) || asksForEnter(text);
  if (text === '' || isCommandPrompt(text) || (view.line?.above && !soundsAsked)) return undefined;
  const line = liveLine(view);
  if (!line) return undefined;
  const { echo, canonical, reading } = view.state;
  const answers = yesAndNo(text);
  if (!answers && !asksForEnter(text) && isOutput(view, line, soundsAsked)) return undefined;
  if (asksForEnter(text) && !answers && !namesASecret(text) && !(line.above && reading === 'unknown'))
    return lineDialog(view, line, { rule: 'asks for Enter', kind: 'confirm', answers: { allow: '' } });
  if (canonical && !echo) return lineDialog(view, line, { rule: 'read without echo', kind: 'credential' });

  // A pager also blocks in a read, but never in line mode.
  const readsALine = canonical && reading === 'yes';
  if (!answers && !readsALine && (view.screen.alternate || !soundsAsked)) return undefined;
  if (!answers && line.above && reading === 'unknown') return undefined;
  if (answers) {
    return lineDialog(view, line, { rule: 'yes or no', kind: /fingerprint/.test(text) ? 'trust' : 'confirm', answers });
  }
  if (namesASecret(text)) return lineDialog(view, line, { rule: 'asks for a secret', kind: 'credential' });
  // A line editor also turns the echo off, to show the keys itself, but it announces itself or waits in a poll.
  if (!echo && reading === 'yes' && !view.screen.bracketedPaste && isLabel(text))
    return lineDialog(view, line, { rule: 'read without echo', kind: 'credential' });
  // With only a default shown, the other answer's key would be a guess.
  const kind = /\? *[[(](?:y|n|yes|no)[\])]$/i.test(text) ? 'confirm' : 'question';
  return lineDialog(view, line, { rule: 'open question', kind });
}

/** A server or a build may listen for keys all along, so its last line is a question only if it plainly is one. */
function isOutput(view: View, { above, text }: PromptLine, soundsAsked: boolean): boolean {
  if (soundsAsked && !above) return false;
  const { wait } = view;
  if (!wait) return false;
  if (wait.besides === 'requests') return !(wait.isBlocked && !above);
  // A server's reading thread can be ready before the thread that is to listen.
  if (!above && wait.besides === 'work' && !wait.isBlocked) return view.state.reading === 'yes' && view.state.echo;
  return above && wait.besides !== 'nothing' && !wait.isBlocked && !text.includes('?');
}

/** A question that is answered by typing at the cursor. Its subject is the line itself unless another is given. */
export function lineDialog(
  view: View,
  line: PromptLine,
  { rule, kind, answers, ...known }: LineQuestion,
): ScreenDialog {
  const { canonical, reading } = view.state;
  const words = Object.values(yesAndNo(line.text) ?? {});
  const keysForText = (text: string): Keys => {
    const is = kind === 'credential' ? 'secret' : words.includes(text.toLowerCase()) ? 'word' : 'text';
    return typedKeys({ text, is, atCursor: true }, canonical);
  };
  const draftInFront = line.draftPending && canonical && !line.typedAt;
  const choices = draftInFront ? [] : CHOICES.filter((choice) => answers?.[choice] !== undefined);
  return {
    rule,
    question: question(kind, line.text, {
      subject: kind === 'credential' ? null : line.text,
      choices,
      takesText: true,
      ...known,
      // Unless something is known to read, an answer could stay queued for a later question.
      exact: (known.exact ?? true) && kind !== 'credential' && line.whole && reading !== 'unknown',
    }),
    identity: `${line.occurrence} ${withoutTicking(line.text)}`,
    keys: Object.fromEntries(choices.map((choice) => [choice, keysForText(answers?.[choice] ?? '')])),
    keysForText,
    steadyMs: STEADY_MS[reading],
    typedAt: line.typedAt,
  };
}

/** Searches only the line's paragraph, so that a Markdown fence that is never closed cannot hide later questions. */
function isInFence(view: View, line: PromptLine): boolean {
  let fences = 0;
  for (let row = line.firstRow - 1; row >= line.firstRow - FENCE_ROWS_MAX && view.screen.row(row) !== ''; row--) {
    if (/^\s*(?:```|~~~)/.test(view.screen.row(row))) fences++;
  }
  return fences % 2 === 1;
}
