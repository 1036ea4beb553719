import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { identityOf } from '#platform/process-identity';
import type { Repository } from '#contracts/messages/runner-host';
import { describeError, errorCode } from '#platform/errors';
import type { Entropy } from '#domain/clock';
import type { Isolation } from '#domain/grants';
import { isInside } from '#domain/policy/path-glob';
import { Refusal } from '#domain/refusals';
import { makeFolderIn } from '../sandbox/as-owner.js';
import { git, gitPathOf, gitStatus } from './git.js';

/** The git worktrees in which plans write. A run leaves its tree behind, since that holds the plan's work. */
export class Worktrees {
  private readonly treeByRun = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly entropy: Entropy,
  ) {}

  /** The git repository that holds this folder. Throws the reason if there is none, or if it has no commit. */
  async repositoryOf(cwd: string): Promise<Repository> {
    const checkout = realpathSync(await git(cwd, 'rev-parse', '--show-toplevel'));
    const base = await git(cwd, 'rev-parse', '--verify', 'HEAD').catch(() =>
      Promise.reject(new Error('it has no commit yet')),
    );
    // This only feeds a warning, so a status that fails does not stop the plan.
    const isDirty = (await gitStatus(cwd).catch(() => '')) !== '';
    return { checkout, base, isDirty, inside: realpathSync(cwd).slice(checkout.length) };
  }

  newPath(): string {
    const time = new Date()
      .toISOString()
      .replaceAll(/[-:]|\.\d+Z/g, '')
      .replace('T', '-');
    return join(this.realFolder(), `${time}-${this.entropy.token(6)}`);
  }

  /** Whether this is a folder of ours that git still knows as a worktree. */
  async isWorktree(tree: string): Promise<boolean> {
    const isOurs = dirname(tree) === this.realFolder() && existsSync(tree);
    return isOurs && (await git(tree, 'rev-parse', '--show-toplevel').catch(() => '')) === tree;
  }

  /** Creates the worktree, or takes over an earlier run's. A failure never falls back to the user's checkout. */
  async lease(runId: string, { checkout, tree }: Isolation, base: string, isNew: boolean): Promise<void> {
    if (dirname(tree) !== this.realFolder() || isInside(checkout, tree) || isInside(tree, checkout)) {
      throw notIsolated(`${tree} would be inside ${checkout}. Choose a data folder outside it with --data`);
    }
    this.takeLease(runId, tree);
    try {
      if (isNew) await addWorktree(checkout, tree, base);
      if (!(await this.isWorktree(tree))) throw new Error(`${tree} is not a worktree`);
    } catch (error) {
      this.release(runId);
      throw notIsolated(describeError(error));
    }
  }

  release(runId: string): void {
    const tree = this.treeByRun.get(runId);
    this.treeByRun.delete(runId);
    if (tree !== undefined) rmSync(`${tree}.lease`, { force: true });
  }

  /** Removes a worktree if no work would be lost. Otherwise resolves to the reason why it stays. */
  async removeIfUntouched({ checkout, tree }: Isolation, base: string): Promise<string | undefined> {
    if (!existsSync(tree)) return undefined;
    if (!(await this.isWorktree(tree))) return 'git does not know it as a worktree';
    try {
      this.takeLease(tree, tree);
      if ((await git(tree, 'rev-parse', 'HEAD')) !== base) return 'it has commits of its own';
      // A repository's settings can hide untracked files. Git itself refuses to remove a tree that has a submodule.
      const changes = await gitStatus(tree, '--untracked-files=normal');
      if (changes !== '') return 'it has changes that are not committed';
      await git(checkout, 'worktree', 'remove', tree);
      return undefined;
    } catch (error) {
      return Refusal.from(error)?.code === 'plan_running' ? 'a run is using it' : describeError(error);
    } finally {
      this.release(tree);
    }
  }

  /** As `git status` lists them. This is only a note in a task's output, so it is empty if git fails. */
  async changedFiles(runId: string): Promise<string> {
    const tree = this.treeByRun.get(runId);
    return tree === undefined ? '' : gitStatus(tree).catch(() => '');
  }

  takeLease(runId: string, tree: string): void {
    const file = `${tree}.lease`;
    if ([...this.treeByRun.values()].includes(tree) || isHeldByAnother(file)) throw new Refusal('plan_running');
    try {
      writeFileSync(file, `${JSON.stringify({ runId, pid: process.pid, identity: identityOf(process.pid) })}\n`, {
        flag: 'wx',
        mode: 0o600,
      });
    } catch (error) {
      throw errorCode(error) === 'EEXIST' ? new Refusal('plan_running') : notIsolated(describeError(error));
    }
    this.treeByRun.set(runId, tree);
  }

  private realFolder(): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return realpathSync(this.folder);
  }
}

async function addWorktree(checkout: string, tree: string, base: string): Promise<void> {
  // Git would make this folder root's, and the repository's owner could then add no worktree of their own.
  makeFolderIn(await gitPathOf(checkout, '--git-common-dir'), 'worktrees');
  await git(checkout, 'worktree', 'add', '--quiet', '--detach', tree, base);
}

/** Whether another live process holds this lease. A stale lease file is removed, even if its pid was reused. */
function isHeldByAnother(file: string): boolean {
  if (!existsSync(file)) return false;
  const [, pid, identity] = /"pid":(\d+),"identity":"([^"]*)"/.exec(readFileSync(file, 'utf8')) ?? [];
  if (pid !== undefined && Number(pid) !== process.pid && identityOf(Number(pid)) === identity) return true;
  rmSync(file, { force: true });
  return false;
}

function notIsolated(why: string): Refusal {
  return new Refusal(
    'plan_not_isolated',
    `The plan can write, and no git worktree could be made for it, so nothing was launched: ${why}.`,
  );
}
