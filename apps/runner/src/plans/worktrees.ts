import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '#contracts/services/runner-host';
import { describeError, errorCode } from '#contracts/system';
import type { Entropy } from '#domain/clock';
import type { Isolation } from '#domain/plan/grants';
import { isInside } from '#domain/policy/path-glob';
import { Refusal } from '#domain/refusals';
import { git } from './git.js';

/** The git worktrees in which plans write. One is never removed here, since it holds a plan's work. */
export class Worktrees {
  /** By run. */
  private readonly leased = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly entropy: Entropy,
  ) {}

  /** Throws the reason if the folder is in none, or in one with no commit. */
  async repositoryOf(cwd: string): Promise<Repository> {
    const checkout = realpathSync(await git(cwd, 'rev-parse', '--show-toplevel'));
    const base = await git(cwd, 'rev-parse', '--verify', 'HEAD').catch(() =>
      Promise.reject(new Error('it has no commit yet')),
    );
    const isDirty = (await git(cwd, 'status', '--porcelain').catch(() => '')) !== '';
    return { checkout, base, isDirty, inside: realpathSync(cwd).slice(checkout.length) };
  }

  newPath(): string {
    const time = new Date()
      .toISOString()
      .replaceAll(/[-:]|\.\d+Z/g, '')
      .replace('T', '-');
    return join(this.realFolder(), `${time}-${this.entropy.token(6)}`);
  }

  async stands(tree: string): Promise<boolean> {
    const isOurs = dirname(tree) === this.realFolder() && existsSync(tree);
    return isOurs && (await git(tree, 'rev-parse', '--show-toplevel').catch(() => '')) === tree;
  }

  /** Makes the tree, or takes over one that an earlier run left. There is no falling back to the checkout. */
  async lease(runId: string, { checkout, tree }: Isolation, base: string, isNew: boolean): Promise<void> {
    if (dirname(tree) !== this.realFolder() || isInside(checkout, tree) || isInside(tree, checkout)) {
      throw notIsolated(`${tree} would be inside ${checkout}. Choose a data folder outside it with --data`);
    }
    this.take(runId, tree);
    try {
      if (isNew) await git(checkout, 'worktree', 'add', '--quiet', '--detach', tree, base);
      if (!(await this.stands(tree))) throw new Error(`${tree} is not a worktree`);
    } catch (error) {
      this.release(runId);
      throw notIsolated(describeError(error));
    }
  }

  release(runId: string): void {
    const tree = this.leased.get(runId);
    this.leased.delete(runId);
    if (tree !== undefined) rmSync(`${tree}.lease`, { force: true });
  }

  /** As `git status` lists them. */
  async changes(runId: string): Promise<string> {
    const tree = this.leased.get(runId);
    return tree === undefined ? '' : git(tree, 'status', '--porcelain').catch(() => '');
  }

  private take(runId: string, tree: string): void {
    const file = `${tree}.lease`;
    if ([...this.leased.values()].includes(tree) || isHeldByAnother(file)) throw new Refusal('plan_running');
    try {
      writeFileSync(file, `${JSON.stringify({ runId, pid: process.pid })}\n`, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      throw errorCode(error) === 'EEXIST' ? new Refusal('plan_running') : notIsolated(describeError(error));
    }
    this.leased.set(runId, tree);
  }

  private realFolder(): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return realpathSync(this.folder);
  }
}

/** Removes a lease whose process has died. */
function isHeldByAnother(file: string): boolean {
  if (!existsSync(file)) return false;
  const pid = Number(/"pid":(\d+)/.exec(readFileSync(file, 'utf8'))?.[1]);
  if (pid !== process.pid && existsSync(`/proc/${pid}`)) return true;
  rmSync(file, { force: true });
  return false;
}

function notIsolated(why: string): Refusal {
  return new Refusal(
    'plan_not_isolated',
    `The plan can write, and no git worktree could be made for it, so nothing was launched: ${why}.`,
  );
}
