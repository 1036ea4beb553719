import { advanceHooks, hasHooksLeft } from './hooks/hooks.js';
import { awaitsHooks } from './prompts/gate-hooks.js';
import { planStatusField } from './plans/outcome.js';
import { isPlanOver, planActsAt, schedule } from './plans/schedule.js';
import type { Choice } from '../question.js';
import type { DecisionDraft, SupervisedRun } from './evolve/decision-draft.js';
import { repeatWindowMs } from '../policy/policy.js';
import { sessionReasonToAsk } from './prompts/automatic-limits.js';
import type { Evaluation } from './model/events.js';
import { hasDeliveryInFlight, isAlive, isFrozen, phaseOf, type Prompt, type Run, type Session } from './model/state.js';
import { nextDeliveryId } from './deliveries/answers.js';
import { closeHandRequest, handLapsesAt, freeHand } from './hand/hand.js';
import { endRun, launch, requestStop, relaunchRefusal } from './processes/processes.js';
import { escalateToPerson } from './prompts/prompts.js';
import { slotRefusal } from './deliveries/write-slot.js';
import type { Reason } from '../reasons.js';

/** Adds the events that no command asks for: timeouts, scheduling, the policy's answers and the run's end. */
export function advance(draft: DecisionDraft): void {
  if (draft.context.draining) return endIfOver(draft);
  const isDue = (at: number | undefined) => at !== undefined && at <= draft.now;
  for (const session of draft.run.sessions) {
    if (isDue(session.hand?.request?.lapsesAt)) closeHandRequest(draft, session, 'lapsed');
    if (isDue(handLapsesAt(draft, session))) {
      freeHand(draft, session, session.hand?.mode === 'chat' ? 'quiet' : 'lease_expired');
    }
    if (isDue(promptTimesOutAt(draft.run, session))) endRun(draft, 'prompt_timeout');
  }
  schedule(draft);
  for (const session of draft.run.sessions) {
    for (const prompt of session.prompts) {
      // An answer takes the session's one write slot, so the later prompts are then no longer due.
      const latest = draft.latest(session);
      if (isDue(policyActsAt(draft, latest, prompt))) letPolicyAnswer(draft, latest, prompt);
    }
    if (session.restartFor && !isAlive(session) && !relaunchRefusal(draft, session)) {
      launch(draft, session, session.restartFor);
    }
    // A write under way gets its outcome before its process is ended.
    const mustStop = draft.run.endReason !== null && isAlive(session) && session.status !== 'stopping';
    if (mustStop && !session.delivery) requestStop(draft, session, { reason: 'run_end' });
  }
  endIfOver(draft);
}

/** When `advance` next has something to do, if no command comes before. */
export function nextAdvanceAt(supervised: SupervisedRun): number | undefined {
  const { run } = supervised;
  let next = (run.endedAt === null ? planActsAt(run) : undefined) ?? Infinity;
  for (const session of run.endedAt === null ? run.sessions : []) {
    next = Math.min(
      next,
      handLapsesAt(supervised, session) ?? next,
      session.hand?.request?.lapsesAt ?? next,
      promptTimesOutAt(run, session) ?? next,
    );
    for (const prompt of session.prompts) next = Math.min(next, policyActsAt(supervised, session, prompt) ?? next);
  }
  return next === Infinity ? undefined : next;
}

function promptTimesOutAt({ promptTimeoutMs, endReason }: Run, { prompts: [prompt] }: Session): number | undefined {
  return prompt && promptTimeoutMs !== null && endReason === null ? prompt.detectedAt + promptTimeoutMs : undefined;
}

function policyActsAt(supervised: SupervisedRun, session: Session, prompt: Prompt): number | undefined {
  const { policy } = session;
  if (!prompt.evaluation || supervised.run.endReason !== null || session.status !== 'running') return undefined;
  if (phaseOf(prompt, session) !== 'pending' || isFrozen(session) || slotRefusal(supervised, session)) return undefined;
  if (prompt.evaluation.automatic) return awaitsHooks(supervised.run, prompt) ? undefined : prompt.readyAt;

  const waitMs = policy.limits.denyUnansweredAfterMs;
  const personOnly = prompt.kind === 'credential' || prompt.notTakenOf !== null || session.hand !== null;
  if (waitMs === null || personOnly || policy.dryRun || !prompt.offer.decisions.includes('deny')) return undefined;
  const repeatEndsAt = lastAnswerAt(session, prompt.signature) + repeatWindowMs(policy);
  return Math.max(prompt.readyAt, prompt.evaluatedAt + waitMs, repeatEndsAt);
}

function lastAnswerAt({ answered }: Session, signature: string): number {
  return answered.findLast((answer) => answer.signature === signature)?.at ?? -Infinity;
}

function letPolicyAnswer(draft: DecisionDraft, session: Session, prompt: Prompt): void {
  const { agent } = session;
  if (!prompt.evaluation) return;
  const decideAs = (decision: Choice, rule: string | null, reason: Reason, options?: Evaluation['options']) => {
    const delivery = { agentId: agent.agentId, promptId: prompt.id, deliveryId: nextDeliveryId(draft) };
    draft.add({
      type: 'DecisionMade',
      data: { ...delivery, decision, by: 'policy', rule, reason, ...(options && { options }) },
    });
  };
  const { action, rule, reason, options } = prompt.evaluation;
  if (action === 'ask') return decideAs('deny', null, 'unanswered');
  // Checked again, since while the prompt waited a limit may have been reached, or someone may have taken the terminal.
  const reasonToAsk = sessionReasonToAsk(session, prompt, draft.now);
  if (reasonToAsk) escalateToPerson(draft, session, prompt, reasonToAsk);
  else decideAs(action, rule, reason, options);
}

function endIfOver(draft: DecisionDraft): void {
  const { sessions, endReason, plan, hooks } = draft.run;
  const isQuiet = !sessions.some((session) => isAlive(session) || hasDeliveryInFlight(session));
  const isOver = isQuiet && (plan ? isPlanOver(draft.run) : endReason !== null || sessions.every(endedOnItsOwn));
  if (hooks.rules.length > 0) {
    // Marks the run as ending, so that no agent can be started again while its last hooks run.
    if (isOver && hasHooksLeft(draft.run)) endRun(draft, 'completed');
    if (!draft.context.draining) advanceHooks(draft, isOver);
  }
  if (!isOver || hasHooksLeft(draft.run)) return;
  for (const session of sessions) freeHand(draft, session, 'run_ended');
  draft.add({ type: 'RunEnded', data: { reason: endReason ?? 'completed', ...planStatusField(draft.run) } });
}

/** An agent that was stopped or lost, or whose restart failed, keeps its run live so that it can be started again. */
function endedOnItsOwn({ status, process }: Session): boolean {
  return status === 'exited' || (status === 'failed' && process === 1);
}
