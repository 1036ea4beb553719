import type { RunEvent } from '../model/events.js';
import type { Submissions, SubmittedPlan } from '../model/submission.js';

type SubmissionEvent = Extract<RunEvent, { data: { planRunId: string } }>;

export function evolveSubmissions(before: Submissions, { type, data }: SubmissionEvent, epoch: number): Submissions {
  const { planRunId } = data;
  const changed = (change: Partial<SubmittedPlan>) => ({
    ...before,
    plans: before.plans.map((plan) => (plan.planRunId === planRunId ? { ...plan, ...change } : plan)),
  });
  switch (type) {
    case 'PlanSubmitted': {
      const { callId, share, approval } = data;
      const plan = { planRunId, callId, epoch, share, charge: null, isToStop: false, isDelivered: false };
      return {
        approvals: before.approvals.filter(({ promptId }) => promptId !== approval?.promptId),
        plans: [...before.plans, plan],
      };
    }
    case 'SubmittedPlanStopRequested':
      return changed({ isToStop: true });
    case 'SubmittedPlanEnded':
      return changed({ charge: data.charge });
    case 'SubmittedPlanDelivered':
      return changed({ isDelivered: true });
  }
}
