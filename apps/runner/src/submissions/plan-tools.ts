import { z } from 'zod';
import { type PlanTools, submittedPlan } from '#config/plans/submitted-plan';
import { RUN_ID } from '#domain/ids';
import { tool, type ToolGroup } from '../ports/tools.js';
import { followPlan, howToFollow } from './follow-plan.js';
import { type PlanToolPorts, submitPlan } from './submit-plan.js';

/** Well within the hour after which an agent gives a call up. */
const WAIT_SECONDS_MAX = 1800;
const STOP_WAIT_MS = 30_000;

const runId = z.string().regex(RUN_ID).describe('As submit_plan gave it.');

/** The tools with which an agent submits plans, and follows and stops its own. */
export function planTools(ports: PlanToolPorts): ToolGroup {
  return (caller) => {
    const settings = caller.spec.tools?.plans as PlanTools | undefined;
    if (!settings) return [];
    const of = (planRunId: string) => ({
      runId: caller.runId,
      hosting: caller.hosting,
      agentId: caller.agentId,
      planRunId,
    });
    const waits = settings.approvesEvery ? 'Every plan' : 'A plan that writes or has a command';
    return [
      tool({
        name: 'submit_plan',
        description: `Runs a graph of agent and command tasks under your own permissions, and returns what they report. Each task needs one of: agent with prompt, shell, or command. A plan that only reads runs in your folder. One that writes runs in a new git worktree made from HEAD, without your uncommitted changes, and ends on a new branch. ${waits} first waits for a person's approval.`,
        input: submittedPlan(settings).extend({
          background: z
            .boolean()
            .optional()
            .describe('Return once it has started, and get its result with follow_plan.'),
        }),
        onlyReads: false,
        async call({ background, ...plan }, call) {
          const planRunId = await submitPlan(caller, settings, plan, call, ports);
          if (background) return `Plan ${plan.name} (run ${planRunId}): not finished.\n${howToFollow(planRunId)}`;
          return followPlan(of(planRunId), WAIT_SECONDS_MAX * 1000, call.signal, ports);
        },
      }),
      tool({
        name: 'follow_plan',
        description: 'Says how a plan of yours stands. Once it has ended, the first call returns its result.',
        input: z.strictObject({
          run_id: runId,
          wait_seconds: z.int().min(0).max(WAIT_SECONDS_MAX).default(0).describe('How long to wait for its end.'),
        }),
        onlyReads: true,
        call: (input, { signal }) => followPlan(of(input.run_id), input.wait_seconds * 1000, signal, ports),
      }),
      tool({
        name: 'stop_plan',
        description: 'Cancels what is left of a plan of yours, and returns what it had done.',
        input: z.strictObject({ run_id: runId }),
        onlyReads: false,
        async call(input, { signal }) {
          await ports.supervisor.stopSubmittedPlan(of(input.run_id));
          return followPlan(of(input.run_id), STOP_WAIT_MS, signal, ports);
        },
      }),
    ];
  };
}
