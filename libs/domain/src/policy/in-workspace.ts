import { posix } from 'node:path';
import { withKnownVariable } from '../shell/folders.js';
import type { Step } from '../shell/steps.js';
import { looseWordsOf, namedPaths, type SituatedQuestion } from './named-paths.js';
import type { Part } from './parts.js';
import { HOME, isInside, realPath } from './path-glob.js';

const OUTSIDE = /^(?:~|\$\{?HOME\b|\/(?!dev\/null$|tmp\/[^/]+$)[\w*.])|(?:^|\/)\.\.(?:\/|$)/;
const FROM_ENVIRONMENT = /(?:^|=)\$\{?(?!PWD\b)[A-Z_]{2}/;

/** A step as it runs if each `cd` before it succeeds. */
export function asExpected(step: Step): Step {
  if (!('folders' in step)) return step;
  const folders = step.folders.filter(({ unlikely }) => !unlikely);
  return folders.length > 0 ? { ...step, folders } : step;
}

/**
 * Whether all that a part names is in the workspace, or is a scratch file directly in /tmp. A name that only the shell
 * will know, as in a loop, counts as inside unless it comes from the environment or the command names a path outside.
 */
export function staysInWorkspace({ step, path }: Part, around: SituatedQuestion): boolean {
  const { question, steps, resolved, workspace, once } = around;
  const isOwn = (key: string): boolean => {
    const real = realPath(key, resolved);
    if (real === null) return false;
    const holds = (folder: string | null) => folder !== null && isInside(real, folder);
    const isScratch = key.startsWith('/tmp/') && posix.dirname(real) === '/tmp' && !/[*?[]/.test(key);
    return isInside(workspace, real) || (isScratch && !holds(workspace) && !holds(realPath(HOME, resolved)));
  };
  // A link that an earlier step might make, as `git stash pop` can, is not held against a path.
  const isNamed =
    step?.type === 'write' && !step.target.expansion && step.folders.every((folder) => folder.path !== null);
  if (path) return (path.located || isNamed) && isOwn(path.key);
  if (step?.type !== 'run' || !isInside(workspace, resolved.cwd)) return false;

  // A redirect for input is no part of its own, so it counts for every command.
  const readsOutside = () =>
    !namedPaths(question, steps.filter(({ type }) => type === 'read').map(asExpected)).keys.every(isOwn);
  if (once(readsOutside, staysInWorkspace)) return false;
  const { keys, incomplete } = namedPaths(question, [asExpected(step)]);
  if (!keys.every(isOwn)) return false;
  if (!incomplete && step.folders.every((folder) => folder.path !== null)) return true;
  const isForeign = step.words.some((word) => withKnownVariable(word).expansion && FROM_ENVIRONMENT.test(word.text));
  const leadsOut = (word: string) => OUTSIDE.test(word) && !isInside(workspace, posix.normalize(word));
  return !isForeign && !once(() => looseWordsOf(question).some(leadsOut), OUTSIDE);
}
