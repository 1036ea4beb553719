import type { PromptKind, Question } from '../question.js';
import { readCommand } from '../shell/read-command.js';
import type { UnreadableReason, Step } from '../shell/steps.js';
import { joinWords, type Word } from '../shell/word.js';

const PATH_KINDS: readonly PromptKind[] = ['read', 'edit', 'write'];

export interface PartPath {
  readonly key: string;
  /** False if only the running shell will know where it leads. */
  readonly located: boolean;
  /** An absolute glob for all that the shell might make of it. */
  readonly pattern?: string | undefined;
  /** If it is a folder, the command may reach all that is in it. */
  readonly descends?: boolean | undefined;
}

/** One thing that a question asks for, which the rules judge on its own. */
export interface Part {
  readonly kind: PromptKind;
  readonly text: string;
  /** Set for a simple command. */
  readonly words?: readonly Word[];
  /** Only a guess at what runs: a rule can deny it, but none has to allow it. */
  readonly guessed?: boolean;
  /** Set for a file. */
  readonly path?: PartPath | undefined;
  /** Set if no rule can judge it, so that a person must. */
  readonly unreadable?: { readonly reason: UnreadableReason; readonly why: string };
}

export const asksAboutFiles = (question: Question): boolean => PATH_KINDS.includes(question.kind);

export const stepsOf = ({ kind, subject, directory }: Question): readonly Step[] =>
  kind === 'command' && subject !== null ? readCommand(subject, directory) : [];

/** A quoted `~` is a name like any other, which a resolver must not take for the home directory. */
export const pathKey = ({ text, fromHome }: Word): string => (text.startsWith('~') && !fromHome ? `./${text}` : text);

/** There is always at least one part, so that every question gets a verdict. */
export function partsOf(question: Question, steps: readonly Step[]): readonly Part[] {
  const { kind, subject } = question;
  if (subject === null) return [{ kind, text: '' }];
  if (asksAboutFiles(question)) {
    const paths = subject.split('\n').filter((line) => line !== '');
    if (paths.length > 0) return paths.map((key) => ({ kind, text: key, path: { key, located: true } }));
  }
  if (kind !== 'command') return [{ kind, text: subject.trim() }];

  const parts = steps.flatMap(partOf);
  const isJudged = parts.some(
    ({ unreadable }) => unreadable === undefined || unreadable.reason === 'command_too_large',
  );
  return isJudged ? parts : [...parts, { kind, text: '', words: [] }];
}

function partOf(step: Step): Part[] {
  switch (step.type) {
    case 'run':
      return [{ kind: 'command', text: joinWords(step.words), words: step.words, guessed: step.guessed }];
    case 'write': {
      const { target, located } = step;
      return [
        { kind: 'write', text: target.text, path: { key: pathKey(target), located: located && !target.expansion } },
      ];
    }
    case 'read':
      return [];
    case 'unreadable':
      return [{ kind: 'command', text: step.text, unreadable: { reason: step.reason, why: step.why } }];
  }
}
