import { judge } from '../../policy/judge.js';
import type { CommandOf } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { Evaluation, Offer } from '../model/events.js';
import type { PromptOpened } from '../model/facts.js';
import { sessionReasonToAsk } from './automatic-limits.js';
import { phaseOf, type Session } from '../model/state.js';
import type { Reason, WithdrawalReason } from '../../reasons.js';

export function detectPrompt(
  draft: DecisionDraft,
  { agentId, process, promptId, question, shown, ...seen }: PromptOpened,
  fact: number,
): void {
  const { kind, exact, risk, screenDisagrees } = question;
  const { signature, notTakenOf, recordedAtMs } = seen;
  // The runner's clock may be ahead of the supervisor's.
  const readyAt = Math.min(seen.seenAt, draft.now) + seen.guardMs;
  const details = { kind, ...shown, exact, risk, screenDisagrees, signature, notTakenOf, recordedAtMs };
  draft.add({ type: 'PromptDetected', data: { agentId, process, promptId, ...details, readyAt, fact } });
}

/** The first evaluation, which makes a prompt pending. It alone sees the unredacted question. */
export function evaluatePrompt(draft: DecisionDraft, session: Session, opened: PromptOpened): void {
  const { agentId, promptId, question } = opened;
  const verdict = judge(session.policy, question, { ...opened.surroundings, agentId });
  const denyOnly = verdict.action === 'deny';
  const decisions = question.choices.filter((choice) => !denyOnly || choice === 'deny');
  const judged: Evaluation = {
    action: verdict.action,
    proposedAction: verdict.proposedAction,
    rule: verdict.rule,
    reason: verdict.reason,
    automatic: verdict.action !== 'ask',
    dryRun: session.policy.dryRun,
  };
  const reason = initialReasonToAsk(draft, session, opened, judged.automatic);
  const evaluation = reason ? asked(judged, reason) : judged;
  if (opened.policyOnly && !evaluation.automatic) {
    closePrompt(draft, session, 'left_to_dialog');
    return;
  }
  const offer = { decisions, takesText: question.takesText, denyOnly };
  draft.add({ type: 'PromptEvaluated', data: { agentId, promptId, ...evaluation, ...offer } });
}

function initialReasonToAsk(
  draft: DecisionDraft,
  session: Session,
  opened: PromptOpened,
  automatic: boolean,
): Reason | undefined {
  if (session.prompt?.typedOverBy) return 'typed_at_terminal';
  if (opened.notTakenOf) return 'answer_not_taken';
  if (!automatic) return undefined;
  const heldSinceSeen = session.holdEndedAt !== null && session.holdEndedAt > opened.seenAt;
  return sessionReasonToAsk(session, opened.signature, draft.now) ?? (heldSinceSeen ? 'operator_attached' : undefined);
}

function asked(evaluation: Evaluation, reason: Reason): Evaluation {
  return { ...evaluation, action: 'ask', automatic: false, reason };
}

/** Leaves the pending prompt to a person from now on. `narrowed` takes answers off its offer. */
export function escalateToPerson(
  draft: DecisionDraft,
  session: Session,
  reason: Reason,
  narrowed: Partial<Offer> = {},
): void {
  const { agent, prompt } = draft.latest(session);
  if (!prompt?.evaluation) return;
  const data = { agentId: agent.agentId, promptId: prompt.id, ...asked(prompt.evaluation, reason) };
  draft.add({ type: 'PromptEvaluated', data: { ...data, ...prompt.offer, ...narrowed } });
}

/** Whether the policy means to answer the session's prompt, and has not yet journaled its decision. */
export function awaitsPolicy(session: Session): boolean {
  const { prompt } = session;
  return prompt?.evaluation?.automatic === true && phaseOf(prompt, session) === 'pending';
}

export function closePrompt(draft: DecisionDraft, session: Session, reason: WithdrawalReason, fact?: number): void {
  const latest = draft.latest(session);
  const { prompt } = latest;
  if (!prompt) return;
  const data = { agentId: latest.agent.agentId, promptId: prompt.id, ...(fact !== undefined && { fact }) };
  if (prompt.typedOverBy && reason === 'agent_withdrew') {
    draft.add({ type: 'PromptAnsweredAtTerminal', data: { ...data, actor: prompt.typedOverBy } });
    return;
  }
  const duringAnswer = phaseOf(prompt, latest) === 'delivering';
  draft.add({ type: 'PromptWithdrawn', data: { ...data, reason: duringAnswer ? 'closed_during_answer' : reason } });
}

export function reloadPolicy(draft: DecisionDraft, { actor, policy, tightened }: CommandOf<'ReloadPolicy'>): void {
  draft.add({ type: 'PolicyReloaded', data: { policy, tightened, actor } });
  // The unredacted question is not kept, so the new policy cannot judge what the old one was about to answer.
  for (const session of draft.run.sessions.filter(awaitsPolicy)) escalateToPerson(draft, session, 'policy_changed');
}
