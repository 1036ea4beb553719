import type { Choice, PromptKind, Question } from '#domain/question';
import type { Activity } from '#domain/run/model/events';
import type { View } from '../screen/view.js';
import type { ScreenMenu } from './menu-shape.js';

export type { Activity };

export interface Keystroke {
  readonly keys: string;
  readonly afterMs?: number;
  /** What the screen must show first, such as a menu's marker on the chosen option. */
  readonly ready?: (view: View) => boolean;
  /** The keys are this text and an Enter, of which the program gets only as much as it is seen to take. */
  readonly typed?: TypedAnswer;
  /** The program echoes these keys. The pause before the next counts from the echo, since a busy program reads late. */
  readonly isDrawn?: boolean;
  readonly followUp?: FollowUp;
}

/** A second panel that a key may lead to. The answer is not given until that is confirmed too. */
export interface FollowUp {
  readonly keys: string;
  readonly isShown: (view: View) => boolean;
  /** The program has gone on without it. */
  readonly isPast: (view: View) => boolean;
}

export interface TypedAnswer {
  readonly text: string;
  /** The first letter of a `word` for yes or no means the same as all of it. A program need not show a `secret`. */
  readonly is: 'word' | 'secret' | 'text';
  /** Whether the question is the line at the cursor, and not a dialog that is drawn elsewhere. */
  readonly atCursor: boolean;
}

export type Keys = readonly Keystroke[];

/** What an adapter finds in one reading of the screen: a question, and the keys that answer it. */
export interface ScreenDialog {
  /** Which of the adapter's rules read it. */
  readonly rule: string;
  readonly question: Question;
  /** Distinguishes this dialog from another. A repaint or a moved selection does not change it. */
  readonly identity: string;
  readonly keys: Partial<Record<Choice, Keys>>;
  readonly keysForText?: (text: string) => Keys;
  /** A widget that is answered by moving its selection or filling in its field, and not by keys known beforehand. */
  readonly menu?: ScreenMenu;
  /** How long it must stay unchanged before it opens a prompt. */
  readonly steadyMs: number;
  /** Keys were typed at it, so it keeps a prompt open but never opens one. */
  readonly typedAt?: boolean;
}

export interface ScreenReading {
  readonly dialog?: ScreenDialog | undefined;
  readonly activity: Activity;
}

/** Reads one program's screens. It keeps no state: the detector does. */
export interface Adapter {
  /** How long after a dialog appears the program may still drop a key. */
  readonly guardMs: number;
  /** The program asks line by line, so its screen is read as soon as it prints, without waiting for a pause. */
  readonly lineOriented: boolean;
  read(view: View): ScreenReading;
  keysForLine(text: string, view: View): Keys;
}

const RISKY_KINDS: readonly PromptKind[] = ['trust', 'credential'];
const SUMMARY_LENGTH_MAX = 4096;

/** Builds a question with cautious defaults: not exact, and with no known answers. */
export function question(kind: PromptKind, summary: string, known: Partial<Question> = {}): Question {
  return {
    kind,
    summary: summary.slice(0, SUMMARY_LENGTH_MAX).replace(/\s+/g, ' ').trim(),
    subject: null,
    exact: false,
    risk: RISKY_KINDS.includes(kind) ? 'high' : 'unknown',
    choices: [],
    takesText: false,
    toolCall: null,
    screenDisagrees: false,
    ...known,
  };
}

const VERBS: Partial<Record<PromptKind, string>> = {
  command: 'Run',
  read: 'Read',
  edit: 'Edit',
  write: 'Write',
  fetch: 'Fetch',
  mcp: 'Call',
  trust: 'Trust',
};

/** One wording for a request, such as "Run ls", whichever agent makes it and by whichever way. */
export function summaryOf(kind: PromptKind, subject: string | null): string | undefined {
  const verb = VERBS[kind];
  return verb && subject ? `${verb} ${subject}` : undefined;
}
