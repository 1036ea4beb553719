import type {
  HeadroomQuery,
  OfSubmittedPlan,
  SubmissionsApi,
  SubmitPlanRequest,
} from '#contracts/messages/submissions';
import type { StartRunRequest } from '#contracts/messages/supervisor';
import { planView } from '#domain/projections/views/plan-view';
import { Refusal } from '#domain/refusals';
import { sessionOf } from '#domain/run/model/state';
import { headroomOf, whyPastHeadroom } from '#domain/run/submissions/headroom';
import { submittedPlanOf } from '#domain/run/submissions/submissions';
import { termsOf } from '#domain/run/submissions/submitted-run';
import type { OwnedRun } from '../ownership/owned-run.js';
import type { SubmissionSync } from './submission-sync.js';

export interface Runs {
  get(runId: string, request?: { readonly expiresAt: number }): Promise<OwnedRun>;
  /** Starts a run with a new id, for which it then asks `prepare`. */
  start(prepare: (runId: string) => Promise<StartRunRequest>): Promise<{ readonly runId: string }>;
}

/** Serves the requests of agents. A plan is journaled in its submitter's run, and only then started, once. */
export class Submissions implements SubmissionsApi {
  constructor(
    private readonly runs: Runs,
    private readonly sync: SubmissionSync,
  ) {}

  async headroom(query: HeadroomQuery) {
    const owned = await this.runOf(query);
    await this.sync.recordEnds(owned);
    const { run } = owned.handler;
    const session = sessionOf(run, query.agentId);
    if (!session) throw new Refusal('agent_unknown');
    return {
      headroom: headroomOf(run, session, query.launchesMax),
      isolation: run.plan?.isolation ?? null,
      planRunId: session.submissions.plans.find(({ callId }) => callId === query.callId)?.planRunId,
    };
  }

  async submitPlan(request: SubmitPlanRequest) {
    const { agentId, process, callId, plan, manifest, launchesMax, approvesEvery, promptId, expiresAt } = request;
    const owned = await this.runOf(request, request);
    // Any runner can send this request, and must not get to start programs on another's machine.
    const isOwn = await owned.runner.isSubmitting({ runId: request.runId, nonce: request.nonce });
    if (!isOwn)
      throw new Refusal('request_invalid', "The plan was not started, since the run's runner did not send it.");
    const { runId } = await this.runs.start(async (planRunId) => {
      const submitted = { agentId, process, callId, planRunId, plan, launchesMax, approvesEvery, promptId };
      const { run, refused } = await owned.handler.submit({ type: 'SubmitPlan', ...submitted });
      const session = refused === 'plan_past_limit' ? sessionOf(run, agentId) : undefined;
      if (refused)
        throw new Refusal(
          refused,
          session && whyPastHeadroom(headroomOf(run, session, launchesMax), plan.tasks.length),
        );
      const { record, ...terms } = termsOf(run, agentId, planRunId, plan);
      return { ...terms, plan: manifest, execution: { record, isNewTree: record.isolation !== null }, expiresAt };
    });
    return { planRunId: runId };
  }

  async submittedPlan(query: OfSubmittedPlan) {
    const { agentId, planRunId } = query;
    const owned = await this.runOf(query);
    await this.sync.recordEnds(owned);
    const submitted = submittedPlanOf(owned.handler.run, agentId, planRunId);
    if (!submitted) throw new Refusal('plan_unknown');
    const below = await this.sync.read(owned, planRunId);
    return { plan: (typeof below === 'object' ? planView(below) : null) ?? null, hasEnded: submitted.charge !== null };
  }

  async stopSubmittedPlan(request: OfSubmittedPlan) {
    const { agentId, planRunId } = request;
    await (await this.runOf(request)).accept({ type: 'StopSubmittedPlan', agentId, planRunId });
  }

  async deliverSubmittedPlan(request: OfSubmittedPlan) {
    const { agentId, planRunId } = request;
    const { events } = await (await this.runOf(request)).accept({ type: 'DeliverSubmittedPlan', agentId, planRunId });
    return { isFirst: events.some(({ type }) => type === 'SubmittedPlanDelivered') };
  }

  private async runOf({ runId, hosting }: HeadroomQuery | OfSubmittedPlan, request?: SubmitPlanRequest) {
    const owned = await this.runs.get(runId, request);
    if (owned.handler.run.hosting?.id !== hosting) throw new Refusal('run_stale');
    return owned;
  }
}
