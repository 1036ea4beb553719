import { hash } from 'node:crypto';
import { join } from 'node:path';
import { isHeadless } from '#agents/headless';
import type { PlanBody } from '#contracts/api/http';
import type { Config } from '../config.js';
import { planHash } from './read-plan.js';
import type { Workplace } from '#contracts/messages/runner-host';
import { planWrites } from '#domain/grants';
import { effectiveWorkers } from '#domain/run/plans/limits';
import type { ValidPlan, PlanRecord } from '#domain/run/model/plan';
import { assignmentOf } from '#domain/run/plans/models';
import { identityText, keptTasks } from '#domain/run/plans/resume';
import type { PlanView } from '#domain/projections/views/plan-view';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { Refusal } from '#domain/refusals';
import { agentOf } from './plan-tasks.js';

export interface Submission {
  readonly body: PlanBody;
  readonly config: Config;
  /** The run to resume. */
  readonly earlier: PlanView | undefined;
}

interface Origin extends Pick<Submission, 'earlier'> {
  readonly body: Pick<PlanBody, 'plan' | 'params' | 'cwd' | 'env'>;
  readonly config: Pick<Config, 'agents' | 'secrets'>;
}

/** What the journal keeps of a plan, with the tasks that an earlier run has already done. */
export async function recordOf(
  plan: ValidPlan,
  workplace: Workplace,
  { body, config, earlier }: Origin,
): Promise<Omit<PlanRecord, 'outputs'>> {
  const { repository, earlierOutputs } = workplace;
  const base = typeof repository === 'string' ? null : repository.base;
  const earlierTree = workplace.earlierTreeStands && earlier?.base === base ? earlier.isolation?.tree : undefined;
  const recording = plan.tasks.map(async (task) => {
    const { id, dependsOn, needs, grants, retrySafe, review, sendBack, added, work } = task;
    const { adapter, argv, env } = agentOf(task, config);
    const exitsByItself = adapter === 'generic' || (await isHeadless(argv, adapter));
    const kind = 'argv' in work ? 'command' : exitsByItself ? 'agent' : 'interactive';
    const resolved = 'argv' in work ? task : { ...task, env, work: { ...work, agent: JSON.stringify(argv) } };
    const identity = hash('sha256', identityText(resolved, { cwd: join(body.cwd, task.cwd), base }));
    return {
      id,
      dependsOn,
      needs,
      grants,
      retrySafe,
      review,
      sendBack,
      added,
      kind,
      identity,
      assignment: assignmentOf(task, plan),
    } as const;
  });
  const tasks = await Promise.all(recording);
  const earlierTasks = earlier?.tasks.map(({ id, identity, status, hasOutput }) => ({
    id,
    identity,
    succeeded: status === 'succeeded' && hasOutput && earlierOutputs.includes(id),
  }));
  const kept = keptTasks(tasks, earlierTasks ?? [], earlierTree !== undefined);

  const { params = {} } = body;
  const redactor = new Redactor([...config.secrets, ...secretsIn(body.env), ...secretsIn(params)]);
  return {
    name: plan.name,
    description: redactor.redact(plan.description),
    source: body.plan.path,
    cwd: body.cwd,
    hash: planHash(plan),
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
    ...(planWrites(plan) && workplace.makesBranches && { delivery: { branch: plan.branch ?? null } }),
    adjusted: plan.adjusted && {
      notes: plan.adjusted.notes,
      verifierLeftOut: plan.adjusted.verifierLeftOut,
      profile: plan.adjusted.profile,
    },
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
