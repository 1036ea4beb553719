import type { Question } from '../question.js';
import { NAMED_PATHS_MAX, namedPaths } from './named-paths.js';
import { partsOf, stepsOf } from './parts.js';
import { HOME } from './path-glob.js';

/** The paths that must be resolved before any policy can judge this question. An unresolved one makes it ask. */
export function pathsNeeded(question: Question): string[] {
  if (question.kind === 'credential') return [];
  try {
    const steps = stepsOf(question);
    const files = partsOf(question, steps).flatMap(({ path }) => (path?.located ? [path.key] : []));
    return [...new Set([HOME, ...files.slice(0, NAMED_PATHS_MAX), ...namedPaths(question, steps).keys])];
  } catch {
    // `judge` will hit the same error, and leave the question to a person.
    return [];
  }
}
