import { existsSync, realpathSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { outputFileIn, readLastWords, readOutput } from '#archive/task-outputs';
import type { WorkspaceOrder } from '#contracts/messages/runner';
import type { OfTasks, Workplace, WorkplaceQuery } from '#contracts/messages/runner-host';
import { describeError } from '#platform/errors';
import type { LaunchSpec } from '#domain/launch';
import { briefingOf, type Dependency, escapeMentions } from '#domain/run/plans/briefing';
import { instructionsFor } from '#domain/run/plans/instructions';
import type { LastWords } from '#domain/run/plans/last-words';
import type { CommitRequest, PlanBranch } from '#domain/run/model/plan-branch';
import type { Isolation } from '#domain/grants';
import { isInside } from '#domain/policy/path-glob';
import { Refusal } from '#domain/refusals';
import type { Workspaces } from '../ports/runner-ports.js';
import { commitToBranch } from './commit-to-branch.js';
import type { Worktrees } from './worktrees.js';

/** A task that inherited these would run git on the user's checkout and not on the plan's worktree. */
const GIT_LOCATION_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

/** Each plan's worktree, and the outputs and briefings that its tasks pass to each other. */
export class PlanWorkspaces implements Workspaces {
  private readonly trees = new Map<string, Isolation>();
  /** The tasks of each run whose output was saved here. */
  private readonly saved = new Map<string, Set<string>>();
  /** In these runs any file may be one that an earlier runner had written, or begun to. */
  private readonly resumed = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly worktrees: Worktrees,
  ) {}

  async inspect({ cwd, earlier }: WorkplaceQuery): Promise<Workplace> {
    const repository = await this.worktrees.repositoryOf(cwd).catch(describeError);
    return {
      cpus: availableParallelism(),
      repository,
      newTree: this.worktrees.newPath(),
      makesBranches: true,
      earlierTreeStands: earlier?.tree ? await this.worktrees.isWorktree(earlier.tree) : false,
      earlierOutputs: earlier?.taskIds.filter((taskId) => existsSync(this.outputFile(earlier.runId, taskId))) ?? [],
    };
  }

  async prepare({ runId, plan: { isolation, base, resumes, tasks }, isNewTree }: WorkspaceOrder): Promise<string> {
    const outputs = join(this.folder, runId);
    try {
      await mkdir(outputs, { recursive: true, mode: 0o700 });
      for (const { id } of tasks.filter(({ kept }) => kept)) {
        await this.saveOutput(runId, id, await readOutput(this.outputFile(resumes ?? '', id)));
      }
    } catch (error) {
      throw new Refusal('launch_failed', `The folder for the plan's outputs cannot be made: ${describeError(error)}`);
    }
    if (isolation) {
      await this.worktrees.lease(runId, isolation, base ?? '', isNewTree);
      this.trees.set(runId, isolation);
    }
    return outputs;
  }

  resume(runId: string, isolation: Isolation | undefined): void {
    this.resumed.add(runId);
    if (!isolation) return;
    this.worktrees.takeLease(runId, isolation.tree);
    this.trees.set(runId, isolation);
  }

  async writeBriefing(
    runId: string,
    { agentId, process }: { agentId: string; process: number },
    spec: LaunchSpec,
    dependencies: readonly Dependency[],
  ): Promise<LaunchSpec> {
    // A plan that only reads may have been submitted from another plan's worktree.
    const isolation = this.trees.get(runId) ?? spec.task?.isolation;
    const tree = isolation?.tree;
    if (tree !== undefined && existsSync(spec.cwd) && !isInside(tree, realpathSync(spec.cwd))) {
      throw new Error(
        `${spec.cwd} is a link that leads out of the plan's worktree. Give the task a folder inside the repository.`,
      );
    }
    const reports = dependencies.map(async (dependency) => {
      const file = this.outputFile(runId, dependency.taskId);
      return {
        ...dependency,
        file,
        // The briefing says so if an output cannot be read, and the task still runs.
        text: dependency.hasOutput ? await readOutput(file).catch(() => undefined) : undefined,
      };
    });
    const briefing = briefingOf(await Promise.all(reports));
    const file = join(this.folder, runId, `${agentId}.${process}.briefing`);
    if (this.resumed.has(runId)) await rm(file, { force: true });
    await createFile(file, briefing && `${briefing}\n`);
    const inherited = Object.entries(spec.env).filter(
      ([name]) => tree === undefined || !GIT_LOCATION_VARIABLE.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      PLAN_TASK: agentId,
      PLAN_BRIEFING: file,
      PLAN_OUTPUTS: join(this.folder, runId),
    };
    const origin = isolation && join(isolation.checkout, relative(isolation.tree, spec.cwd));
    const task = spec.task && { ...spec.task, origin, isolation, outputs: env.PLAN_OUTPUTS };
    if (!task?.prompt) return { ...spec, env, task };
    const prompt = [task.prompt, escapeMentions(briefing), instructionsFor(task)].filter(Boolean).join('\n\n');
    return { ...spec, env, task: { ...task, prompt } };
  }

  changedFiles(runId: string): Promise<string> {
    return this.worktrees.changedFiles(runId);
  }

  /** The output of a later round replaces that of the one before. */
  async saveOutput(runId: string, taskId: string, text: string): Promise<void> {
    const [file, saved = new Set<string>()] = [this.outputFile(runId, taskId), this.saved.get(runId)];
    this.saved.set(runId, saved);
    if (saved.delete(taskId) || this.resumed.has(runId)) await rm(file, { force: true });
    await createFile(file, text);
    saved.add(taskId);
  }

  async commit(request: CommitRequest): Promise<PlanBranch | null> {
    if (!(await this.worktrees.isWorktree(request.tree))) throw new Error('git no longer knows the worktree');
    return commitToBranch(request);
  }

  lastWords({ runId, taskIds }: OfTasks): Promise<LastWords[]> {
    return readLastWords(join(this.folder, runId), taskIds);
  }

  release(runId: string): void {
    this.trees.delete(runId);
    this.saved.delete(runId);
    this.resumed.delete(runId);
    this.worktrees.release(runId);
  }

  private outputFile(runId: string, taskId: string): string {
    return outputFileIn(join(this.folder, runId), taskId);
  }
}

/** Fails if the path exists, so a link that a task planted there is never followed. */
function createFile(file: string, text: string): Promise<void> {
  return writeFile(file, text, { flag: 'wx', mode: 0o600, flush: true });
}
