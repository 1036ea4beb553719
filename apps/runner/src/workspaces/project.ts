import { basename, dirname } from 'node:path';
import { isJobRunner } from '#contracts/messages/runner-ids';
import { MAIN_RUNNER } from '#domain/ids';
import type { Project } from '#domain/policy/remembered-rule';
import { real } from '../sandbox/mounts.js';
import { repositoryAround } from '../sandbox/repository.js';

/** A worktree counts only if its repository knows of it, and a remote's URL never does: any folder could claim either. */
export function projectOf(folder: string, runnerId: string): Project {
  // A run that serves itself shares its machine and its data folder with the main runner.
  const runner = isJobRunner(runnerId) ? MAIN_RUNNER : runnerId;
  const cwd = real(folder) ?? folder;
  const repository = repositoryAround(cwd);
  if (!repository) return { runner, root: cwd };
  const { top, gitDir, commonDir } = repository;
  if (gitDir === commonDir) return { runner, root: top };
  return { runner, root: basename(commonDir) === '.git' ? dirname(commonDir) : commonDir };
}
