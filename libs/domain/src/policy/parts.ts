import type { PromptKind, Question, ResolvedPaths } from '../question.js';
import { pathFrom } from '../shell/folders.js';
import { readCommand } from '../shell/read-command.js';
import type { UnreadableReason, Step } from '../shell/steps.js';
import { joinWords, pathKey, type Word } from '../shell/word.js';
import { realPath } from './path-glob.js';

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
  /** Set for a part of a command. */
  readonly step?: Step;
  /** Set for a simple command. */
  readonly words?: readonly Word[];
  /** Only a guess at what runs: a rule can deny it, but none has to allow it. */
  readonly guessed?: boolean;
  /** Set for a file. */
  readonly path?: PartPath | undefined;
  /** Set if a person must judge it, unless a rule spells it out. */
  readonly unreadable?: { readonly reason: UnreadableReason; readonly why: string };
}

export const asksAboutFiles = (question: Question): boolean => PATH_KINDS.includes(question.kind);

export const isUnresolved = ({ key, located }: PartPath, resolved: ResolvedPaths): boolean =>
  !located || realPath(key, resolved) === null;

export const stepsOf = ({ kind, subject, directory }: Question): readonly Step[] =>
  kind === 'command' && subject !== null ? readCommand(subject, directory) : [];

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
    ({ unreadable, step }) =>
      unreadable === undefined || step?.type === 'assign' || unreadable.reason === 'command_too_large',
  );
  return isJudged ? parts : [...parts, { kind, text: '', words: [] }];
}

function partOf(step: Step): Part[] {
  switch (step.type) {
    case 'run':
      return [{ kind: 'command', text: joinWords(step.words), step, words: step.words, guessed: step.guessed }];
    case 'write': {
      const { target, folders, relinked } = step;
      return [...new Set(folders.map(({ path }) => pathFrom(path, pathKey(target))))].map((key) => ({
        kind: 'write',
        text: key === null || key === pathKey(target) ? target.text : key,
        step,
        path: { key: key ?? pathKey(target), located: key !== null && !relinked && !target.expansion },
      }));
    }
    case 'assign': {
      const why = 'Setting this variable can change what runs. To allow it, start a pattern with the assignment.';
      const unreadable = { reason: 'unsafe_assignment', why } as const;
      return step.harmless ? [] : [{ kind: 'command', text: `${step.setting[0]}=`, step, unreadable }];
    }
    case 'read':
      return [];
    case 'unreadable':
      return [{ kind: 'command', text: step.text, step, unreadable: { reason: step.reason, why: step.why } }];
  }
}
