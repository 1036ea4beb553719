import { CHOICES, type PromptKind, type Question } from '#domain/question';
import { question, summaryOf } from '#terminal';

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

/** What the model is told after a denial. */
export const DENIAL_MESSAGE =
  'This was denied by the policy or the person that supervises you. Do not try it another way.';
