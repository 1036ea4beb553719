import { randomUUID } from 'node:crypto';
import { readAside } from '#config/aside/read-aside';
import { recordOf } from '#config/plans/plan-record';
import { limitsSetBy, planText, type PlanTools, type SubmittedPlanInput } from '#config/plans/submitted-plan';
import type { Workplace, WorkplaceQuery } from '#contracts/messages/runner-host';
import type { SubmissionsApi } from '#contracts/messages/submissions';
import type { Clock } from '#domain/clock';
import { Refusal } from '#domain/refusals';
import { headroomInWords, whyPastHeadroom } from '#domain/run/submissions/headroom';
import { needsPerson } from '#domain/run/submissions/submissions';
import type { ToolCall, ToolCaller } from '../ports/tools.js';
import { real } from '../sandbox/mounts.js';
import { repositoryAround } from '../sandbox/repository.js';
import { allowCommands, approvePlan } from './approve-plan.js';
import { submittedManifest } from './submitted-manifest.js';

const REQUEST_LIFE_MS = 8000;

export interface PlanToolPorts {
  readonly clock: Clock;
  readonly supervisor: SubmissionsApi;
  readonly workplace: (query: WorkplaceQuery) => Promise<Workplace>;
  /** The nonces of the plans that await the supervisor's reply. */
  readonly submitting: Set<string>;
}

/** Admits a plan, has it approved if need be, and resolves to the id of its run. */
export async function submitPlan(
  caller: ToolCaller,
  tools: PlanTools,
  input: SubmittedPlanInput,
  { id: callId, signal }: ToolCall,
  ports: PlanToolPorts,
): Promise<string> {
  const { runId, hosting, agentId, process, spec } = caller;
  const { limits, agents, prices, approvesEvery } = tools;
  const from = { runId, hosting, agentId, callId, launchesMax: limits.launches };
  const { headroom, isolation, planRunId } = await ports.supervisor.headroom(from);
  if (planRunId !== undefined) return planRunId;
  const why = whyPastHeadroom(headroom, input.tasks.length + Number(input.setup !== undefined), limitsSetBy(input));
  if (why) throw new Refusal('plan_past_limit', why);

  const file = { path: `the agent ${agentId} of run ${runId}`, text: planText(input, headroom) };
  const context = { params: {}, limits, agents, prices };
  const plan = await readAside('plan', { ...file, path: input.name }, context).catch((error: unknown) => {
    const refusal = Refusal.from(error);
    throw refusal ? new Refusal(refusal.code, `${refusal.message}\n${headroomInWords(headroom)}`) : error;
  });
  const workplace = await ports.workplace({ cwd: spec.cwd });
  const record = await recordOf(plan, workplace, {
    body: { plan: file, cwd: spec.cwd, env: spec.env },
    config: { agents, secrets: spec.secrets },
    earlier: undefined,
  });
  const repository = record.isolation && typeof workplace.repository !== 'string' && workplace.repository;
  // A confined agent could have made a `.git` file that names another project's repository.
  if (repository && spec.sandbox && repositoryAround(real(spec.cwd) ?? spec.cwd)?.top !== repository.checkout)
    throw new Refusal(
      'plan_not_isolated',
      `The plan can write, and ${spec.cwd} is in no repository that the sandbox shows.`,
    );

  await allowCommands(caller, plan, signal);
  const promptId = needsPerson(record, approvesEvery) ? await approvePlan(caller, plan, file.path, signal) : null;
  const cwd = repository ? record.isolation.tree + repository.inside : spec.cwd;
  const manifest = submittedManifest(caller, tools, plan, { cwd, workers: record.budget.workers, isolation });
  const expiresAt = ports.clock.now() + REQUEST_LIFE_MS;
  const nonce = randomUUID();
  ports.submitting.add(nonce);
  const request = { ...from, nonce, process, manifest, plan: record, approvesEvery, promptId, expiresAt };
  try {
    return (await ports.supervisor.submitPlan(request)).planRunId;
  } catch (error) {
    if (Refusal.from(error)?.code !== 'supervisor_unavailable') throw error;
    // The request is never sent again, since it may have been carried out.
    const known = (await ports.supervisor.headroom(from).catch(() => undefined))?.planRunId;
    if (known !== undefined) return known;
    throw new Refusal(
      'supervisor_unavailable',
      'Belay did not answer, so it is not known whether the plan has started. Ask a person before you submit it again.',
    );
  } finally {
    ports.submitting.delete(nonce);
  }
}
