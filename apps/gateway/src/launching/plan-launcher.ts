import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { AgentConfig, Config } from '#contracts/config/config';
import { tightenPlanLimits } from '#contracts/config/repository-config';
import type { PlanBody, PlanLaunched } from '#contracts/api/http';
import { hashOf, readPlan } from '#contracts/plans/read-plan';
import type { Workplace } from '#contracts/services/runner-host';
import type { PlannedAgent } from '#contracts/services/shapes';
import { adapterFor } from '#domain/adapter-names';
import type { RunnerView } from '#domain/placement';
import { planWrites } from '#domain/plan/grants';
import { effectiveWorkers } from '#domain/plan/limits';
import type { AdmittedPlan, AdmittedTask, PlanRecord } from '#domain/plan/plan';
import { identityText, keptTasks } from '#domain/plan/resume';
import type { PlanView } from '#domain/plan/view';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { Refusal } from '#domain/refusals';
import type { Caller } from '../access/door.js';
import { expiry, Services } from '../services.js';
import { planFor } from './launch-plan.js';
import { Launcher } from './launcher.js';

const DIRTY =
  'The checkout has changes that are not committed. The worktree is made from HEAD, so the tasks do not see them.';

interface Submission {
  readonly caller: Caller;
  readonly body: PlanBody;
  readonly config: Config;
  /** The run to resume. */
  readonly earlier: PlanView | undefined;
}

/** Admits a plan against the limits in force, and starts it as a run. */
@Injectable()
export class PlanLauncher {
  constructor(
    private readonly services: Services,
    private readonly launcher: Launcher,
  ) {}

  async launch(caller: Caller, body: PlanBody): Promise<PlanLaunched> {
    const config = this.launcher.configFor(caller, body.config);
    const plan = admit(body, config);
    if (planWrites(plan) && body.approved !== hashOf(plan)) {
      throw new Refusal(
        'plan_not_approved',
        `The plan can write, so it needs approval. Its hash, to send as "approved", is ${hashOf(plan)}.`,
      );
    }
    const earlier = await this.earlierRun(body, plan);
    const labels = [...plan.labels, ...plan.tasks.flatMap((task) => agentOf(task, config).labels)];
    const need = { agents: Math.min(plan.tasks.length, plan.budget.workers), labels, machine: body.machine };
    // What an earlier run has left is on its runner alone.
    const runnerId = earlier && (await this.services.projector.whereabouts({ run: earlier.runId })).runnerId;
    return this.launcher.onSomeRunner(need, runnerId, (runner) =>
      this.start(runner, { caller, body, config, earlier }),
    );
  }

  private async earlierRun(
    { resumes, restarts, plan: file, cwd }: PlanBody,
    { name }: AdmittedPlan,
  ): Promise<PlanView | undefined> {
    if (resumes !== undefined && restarts !== undefined)
      throw new Refusal('request_invalid', 'A plan resumes a run or restarts one, never both.');
    const run = resumes ?? restarts;
    if (run === undefined) return undefined;
    const { projector } = this.services;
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

  private async start({ runnerId, machine }: RunnerView, submission: Submission): Promise<PlanLaunched> {
    const { caller, body, config, earlier } = submission;
    const host = this.services.host(runnerId);
    const { file } = await host.repositoryConfig({ cwd: body.cwd });
    const { limits, notices: ignored } = tightenPlanLimits(file, config.plans);
    const plan = admit(body, { ...config, plans: limits, notices: [...config.notices, ...ignored] });
    const taskIds = earlier?.tasks.map(({ id }) => id) ?? [];
    const workplace = await host.workplace({
      cwd: body.cwd,
      earlier: earlier && { runId: earlier.runId, tree: earlier.isolation?.tree ?? null, taskIds },
    });
    const record = recordOf(plan, workplace, submission);
    if (earlier && record.tasks.every(({ kept }) => kept)) throw new Refusal('nothing_to_resume');

    const repository = typeof workplace.repository === 'string' ? undefined : workplace.repository;
    const cwd = record.isolation && repository ? record.isolation.tree + repository.inside : body.cwd;
    const agents = plan.tasks.map((task) => plannedTask(task, plan, cwd, config));
    const { policies, notices } = await this.launcher.policiesFor(runnerId, agents, config, record);
    const isNewTree = record.isolation?.tree === workplace.newTree;
    const { runId } = await this.services.supervisor.startRun({
      actor: caller.actor,
      runnerId,
      plan: { ...planFor([], config, body), agents, workers: record.budget.workers },
      execution: { record, isNewTree },
      policies,
      promptTimeoutMs: body.promptTimeoutMs ?? null,
      expiresAt: expiry(),
    });
    const remarks = [...notices, ...ignored, ...(isNewTree && repository?.isDirty ? [DIRTY] : [])];
    return {
      runId,
      runnerId,
      machine,
      agentIds: agents.map(({ agentId }) => agentId),
      status: 'not_finished',
      notices: remarks,
    };
  }
}

/** A setting that was ignored may be why the plan is refused, so the refusal says what was. */
function admit({ plan, params = {} }: PlanBody, { plans: limits, agents, notices }: Config): AdmittedPlan {
  try {
    return readPlan(plan, { params, limits, agents });
  } catch (error) {
    const refusal = Refusal.from(error);
    throw refusal ? new Refusal(refusal.code, [refusal.message, ...notices].join('\n')) : error;
  }
}

function recordOf(
  plan: AdmittedPlan,
  workplace: Workplace,
  { body, config, earlier }: Submission,
): Omit<PlanRecord, 'outputs'> {
  const { repository, earlierOutputs } = workplace;
  const base = typeof repository === 'string' ? null : repository.base;
  const earlierTree = workplace.earlierTreeStands && earlier?.base === base ? earlier.isolation?.tree : undefined;
  const tasks = plan.tasks.map((task) => {
    const { id, dependsOn, needs, grants, retrySafe, work } = task;
    const { adapter, argv, env } = agentOf(task, config);
    const kind = 'argv' in work ? 'command' : adapter === 'generic' ? 'agent' : 'interactive';
    const resolved = 'argv' in work ? task : { ...task, env, work: { ...work, agent: JSON.stringify(argv) } };
    const identity = hash('sha256', identityText(resolved, { cwd: join(body.cwd, task.cwd), base }));
    return { id, dependsOn, needs, grants, retrySafe, kind, identity } as const;
  });
  const stood = earlier?.tasks.map(({ id, identity, status, hasOutput }) => ({
    id,
    identity,
    succeeded: status === 'succeeded' && hasOutput && earlierOutputs.includes(id),
  }));
  const kept = keptTasks(tasks, stood ?? [], earlierTree !== undefined);

  const { params = {} } = body;
  const redactor = new Redactor([...config.secrets, ...secretsIn(body.env), ...secretsIn(params)]);
  return {
    name: plan.name,
    description: redactor.redact(plan.description),
    source: body.plan.path,
    cwd: body.cwd,
    hash: hashOf(plan),
    params: Object.fromEntries(
      Object.entries(params).map(([name, value]) => [
        name,
        redactor.redact(`${name}=${value}`) === `${name}=${value}` ? value : null,
      ]),
    ),
    budget: {
      ...plan.budget,
      requestedWorkers: plan.budget.workers,
      workers: effectiveWorkers(plan.budget.workers, workplace.cpus),
    },
    base,
    isolation: planWrites(plan)
      ? { checkout: checkoutOf(workplace, body.cwd), tree: earlierTree ?? workplace.newTree }
      : null,
    resumes: earlier?.runId ?? null,
    tasks: tasks.map((task) => ({ ...task, kept: kept.has(task.id) })),
  };
}

function checkoutOf({ repository }: Workplace, cwd: string): string {
  if (typeof repository !== 'string') return repository.checkout;
  throw new Refusal(
    'plan_not_isolated',
    `The plan can write, so it needs a git repository to make a worktree of, and ${cwd} will not do: ${repository}. Mark the tasks that only read with "writes: false".`,
  );
}

function agentOf({ id, work, env }: AdmittedTask, { agents }: Config): AgentConfig {
  const configured = 'agent' in work ? agents.find((agent) => agent.id.toLowerCase() === work.agent) : undefined;
  const argv = configured?.argv ?? ('argv' in work ? work.argv : [work.agent]);
  const adapter = configured?.adapter ?? adapterFor(argv[0] ?? '');
  return {
    id,
    name: id,
    argv,
    adapter,
    cwd: undefined,
    env: { ...configured?.env, ...env },
    labels: configured?.labels ?? [],
  };
}

function plannedTask(task: AdmittedTask, { budget }: AdmittedPlan, cwd: string, config: Config): PlannedAgent {
  const { id, name, argv, adapter, env } = agentOf(task, config);
  const { prompt = null, model = null } = 'agent' in task.work ? task.work : {};
  return {
    agentId: id,
    name,
    argv,
    adapter,
    env,
    cwd: join(cwd, task.cwd),
    task: { prompt, model, grants: task.grants, stallMs: budget.stallMs },
  };
}
