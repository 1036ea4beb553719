import { Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readAside } from '#config/aside/read-aside';
import type { PlanBody, PlanLaunched } from '#contracts/api/http';
import { planHash } from '#config/plans/read-plan';
import type { RunnerView } from '#domain/placement';
import { planWrites } from '#domain/grants';
import type { LastWords } from '#domain/run/plans/last-words';
import type { ValidPlan } from '#domain/run/model/plan';
import { lacksBranch } from '#domain/run/model/plan-state';
import type { PlanView } from '#domain/projections/views/plan-view';
import { Refusal } from '#domain/refusals';
import type { Caller } from '../auth/caller.js';
import { requestDeadline, BackendService } from '../shared/backend.service.js';
import { manifestFor } from '../runs/manifest.js';
import { spendingOf } from '../runs/spending.js';
import { LaunchService } from '../runs/launch.service.js';
import { recordOf, type Submission } from '#config/plans/plan-record';
import { agentOf, plannedTask, planVersionOf } from '#config/plans/plan-tasks';

const UNCOMMITTED_NOTICE =
  'The checkout has changes that are not committed. The worktree is made from HEAD, so the tasks do not see them.';

/** Admits a plan against the limits in force, and starts it as a run. */
@Injectable()
export class PlansService {
  constructor(
    private readonly backend: BackendService,
    private readonly launches: LaunchService,
  ) {}

  async launch(caller: Caller, body: PlanBody): Promise<PlanLaunched> {
    const config = await this.launches.configFor(caller, body.config, body.sandbox);
    const plan = await admit(body, config);
    if (!body.checkOnly && planWrites(plan) && body.approved !== planHash(plan)) {
      throw new Refusal(
        'plan_not_approved',
        `The plan can write, so it needs approval. Its hash, to send as "approved", is ${planHash(plan)}.`,
      );
    }
    const earlier = await this.runToResume(body, plan);
    const labels = [...plan.labels, ...plan.tasks.flatMap((task) => agentOf(task, config).labels)];
    const need = { agents: Math.min(plan.tasks.length, plan.budget.workers), labels, machine: body.machine };
    // Only the runner of the earlier run has that run's worktree and outputs.
    const runnerId = earlier && (await this.backend.projector.whereabouts({ run: earlier.runId })).runnerId;
    return this.launches.onSomeRunner(need, runnerId, (runner) =>
      this.start(caller, runner, { body, config, earlier }),
    );
  }

  async lastWords(run: string): Promise<LastWords[]> {
    const { projector } = this.backend;
    const [{ runId, tasks }, { runnerId }] = await Promise.all([
      projector.plan({ run }),
      projector.whereabouts({ run }),
    ]);
    const taskIds = tasks.filter(({ hasOutput }) => hasOutput).map(({ id }) => id);
    return this.backend.host(runnerId).lastWords({ runId, taskIds });
  }

  /** Checks the run that the request resumes or restarts, and returns it only if it is resumed. */
  private async runToResume(
    { resumes, restarts, plan: file, cwd }: PlanBody,
    { name }: ValidPlan,
  ): Promise<PlanView | undefined> {
    if (resumes !== undefined && restarts !== undefined)
      throw new Refusal('request_invalid', 'A plan resumes a run or restarts one, never both.');
    const run = resumes ?? restarts;
    if (run === undefined) return undefined;
    const { projector } = this.backend;
    const isSamePlan = (other: PlanView) => other.name === name && other.source === file.path && other.cwd === cwd;
    const earlier = await projector.plan({ run });
    if (!isSamePlan(earlier))
      throw new Refusal(
        'plan_invalid',
        `Run ${earlier.runId} was of another plan: ${earlier.name}, from ${earlier.source}.`,
      );
    const live = (await projector.live({})).runs.filter((each) => each.plan);
    const running = await Promise.all(live.map(({ runId }) => projector.plan({ run: runId })));
    if ([earlier, ...running].some((other) => other.status === 'not_finished' && isSamePlan(other)))
      throw new Refusal('plan_running');
    return resumes === undefined ? undefined : earlier;
  }

  private async start(
    caller: Caller,
    { runnerId, machine }: RunnerView,
    submission: Submission,
  ): Promise<PlanLaunched> {
    const { body, config, earlier } = submission;
    const host = this.backend.host(runnerId);
    const { file } = await host.repositoryConfig({ cwd: body.cwd });
    const { limits, notices: ignored } = await readAside('tightenPlanLimits', file, config.plans);
    const plan = await admit(body, { ...config, plans: limits, notices: [...config.notices, ...ignored] }, earlier);
    const taskIds = earlier?.tasks.map(({ id }) => id) ?? [];
    const workplace = await host.workplace({
      cwd: body.cwd,
      earlier: earlier && { runId: earlier.runId, tree: earlier.isolation?.tree ?? null, taskIds },
    });
    const record = await recordOf(plan, workplace, submission);
    if (earlier && !lacksBranch(earlier) && record.tasks.every(({ kept }) => kept))
      throw new Refusal('nothing_to_resume');
    if (body.checkOnly) throw new Refusal('plan_not_approved', 'The plan was only checked, so nothing was started.');

    const repository = typeof workplace.repository === 'string' ? undefined : workplace.repository;
    const cwd = record.isolation && repository ? record.isolation.tree + repository.inside : body.cwd;
    const tasks = plan.tasks.map((task) => plannedTask(task, plan, cwd, config));
    const { policies, notices, agents } = await this.launches.applyRepositories(runnerId, tasks, config, record);
    const isNewTree = record.isolation?.tree === workplace.newTree;
    const { runId } = await this.backend.supervisor.startRun({
      actor: caller.actor,
      runnerId,
      plan: { ...manifestFor([], config, body), agents, workers: record.budget.workers, ...planVersionOf(plan) },
      execution: { record, isNewTree },
      policies,
      promptTimeoutMs: body.promptTimeoutMs ?? null,
      ...spendingOf(config),
      expiresAt: requestDeadline(),
    });
    notices.push(...ignored, ...(isNewTree && repository?.isDirty ? [UNCOMMITTED_NOTICE] : []));
    const agentIds = agents.map(({ agentId }) => agentId);
    return { runId, runnerId, machine, agentIds, status: 'not_finished', notices, adjustments: plan.adjusted?.notes };
  }
}

/** A refusal also lists the config's ignored settings, since one of them may be why the plan is refused. */
async function admit(
  { plan, params = {}, profile }: PlanBody,
  { plans: limits, agents, prices, notices }: Config,
  resumed?: PlanView,
): Promise<ValidPlan> {
  try {
    return await readAside('plan', plan, { params, limits, agents, prices, resumed, profile });
  } catch (error) {
    const refusal = Refusal.from(error);
    throw refusal ? new Refusal(refusal.code, [refusal.message, ...notices].join('\n')) : error;
  }
}
