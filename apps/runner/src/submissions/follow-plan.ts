import { outputFileIn, readOutput } from '#archive/task-outputs';
import type { OfSubmittedPlan, SubmittedPlanState } from '#contracts/messages/submissions';
import { sleep } from '#domain/clock';
import { progressInWords, resultInWords } from '#domain/projections/views/describe-submitted';
import { Refusal } from '#domain/refusals';
import type { PlanToolPorts } from './submit-plan.js';

const ASK_EVERY_MS = 500;
/** A plan outlives these, so its submitter goes on waiting. */
const PASSING: readonly unknown[] = ['supervisor_unavailable', 'run_moving', 'runtime_stopped', 'audit_unavailable'];

export const howToFollow = (planRunId: string): string =>
  `Call follow_plan with run_id ${planRunId} for its result. It is stopped if your own run ends first.`;

/** Waits for a plan's end, and resolves to its result if nobody has had that yet, and otherwise to how it stands. */
export async function followPlan(
  of: OfSubmittedPlan,
  waitMs: number,
  signal: AbortSignal,
  { supervisor, clock }: PlanToolPorts,
): Promise<string> {
  const until = clock.now() + waitMs;
  const isWaiting = () => !signal.aborted && clock.now() < until;
  const ask = () =>
    supervisor.submittedPlan(of).catch((error: unknown) => {
      if (!PASSING.includes(Refusal.from(error)?.code)) throw error;
      return undefined;
    });
  let state: SubmittedPlanState | undefined = await ask();
  while (!state?.hasEnded && isWaiting()) {
    await sleep(clock, ASK_EVERY_MS);
    state = await ask();
  }
  const { planRunId } = of;
  const plan = state?.plan;
  const progress = plan ? progressInWords(plan) : `How run ${planRunId} stands is not known just now.`;
  // An agent that has stopped waiting would never read the result.
  if (!state?.hasEnded || signal.aborted) return `${progress}\n${howToFollow(planRunId)}`;
  if (!plan) return `Run ${planRunId} did not start, or cannot be read.`;

  const reading = plan.tasks
    .filter(({ hasOutput, added }) => hasOutput && added !== 'setup')
    .map(async ({ id }) => [id, await readOutput(outputFileIn(plan.outputs, id)).catch(() => undefined)] as const);
  const outputs = new Map(await Promise.all(reading));
  const { isFirst } = await supervisor.deliverSubmittedPlan(of);
  return isFirst ? resultInWords(plan, outputs) : `${progress}\nIts result was delivered already.`;
}
