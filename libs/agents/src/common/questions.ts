import { commandsAndPathsIn } from '#domain/policy/named-in-arguments';
import { CHOICES, type PromptKind, type Question } from '#domain/question';
import { question, summaryOf } from '#terminal';
import { objectIn } from './json.js';

/** A question that came over a channel. Its subject is exact, because no screen has cut or wrapped it. */
export function exactQuestion(
  kind: PromptKind,
  subject: string | undefined,
  known: Partial<Question> = {},
): Question | undefined {
  if (subject === undefined) return undefined;
  return question(kind, summaryOf(kind, subject) ?? subject, { subject, exact: true, choices: CHOICES, ...known });
}

/** The subject lists one path on each line, so it is not exact if a path has a line break in it. */
export function pathsQuestion(kind: PromptKind, paths: readonly (string | undefined)[]): Question | undefined {
  if (paths.length === 0 || paths.includes(undefined)) return undefined;
  return exactQuestion(kind, paths.join('\n'), { exact: !paths.some((path) => path?.includes('\n')) });
}

/**
 * A call of a tool that is none of the kinds which rules name. `isInert` says that it touches nothing outside the agent.
 * Of its arguments, only those are kept that a deny might match.
 */
export function otherTool(name: string, isInert: boolean, given?: unknown): Question {
  const named = isInert ? {} : commandsAndPathsIn(objectIn(given));
  return question('other', `Use ${name}`, {
    subject: name,
    exact: true,
    choices: CHOICES,
    toolCall: Object.keys(named).length > 0 ? { name, arguments: named } : null,
    risk: isInert ? 'low' : 'unknown',
  });
}

/** A call whose arguments are not as its tool takes them, so that nothing is known of what it would do. */
export function unreadableCall(kind: PromptKind, name: string): Question {
  return question(kind, `Use ${name}, with arguments that Belay cannot read`, { choices: CHOICES });
}

/** Not normalised, because `..` after a link leads elsewhere than it seems to. */
export function pathFrom(folder: unknown, path: unknown): string | undefined {
  if (typeof path !== 'string' || path === '') return undefined;
  if (/^(?:\/|~(?:\/|$))/.test(path)) return path;
  return typeof folder === 'string' && folder !== '' ? `${folder}/${path}` : undefined;
}

/** What the model is told after a denial that comes with no reason. */
export const DENIAL_MESSAGE =
  'This was denied by the policy or the person that supervises you. Do not try it another way.';
