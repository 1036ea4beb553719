import { judge } from '../../policy/judge.js';
import type { Verdict } from '../../policy/verdict.js';
import type { Reason, WithdrawalReason } from '../../reasons.js';
import { isCutShort } from '../../redaction/cut-short.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { CommandOf } from '../model/commands.js';
import type { DataOf, Evaluation, Offer } from '../model/events.js';
import type { PromptOpened } from '../model/facts.js';
import { actionOf, phaseOf, promptOf, type Prompt, type Session } from '../model/state.js';
import { sessionReasonToAsk } from './automatic-limits.js';
import { quorumFor } from '../../policy/approvals-needed.js';
import { requireApprovals, requireApprovalsOfOpenPrompts } from './approvals.js';
import { askerOf, judgeInSession, proposalFor } from './judge-in-session.js';

/** A request this short is never cut, however much of it has to be escaped. */
const NEVER_CUT_CHARS = 1000;

/** The policy's verdict, or for a tool call what a gate hook's veto has made of it. */
export type PromptVerdict = Verdict & Pick<Evaluation, 'veto'>;

export function detectPrompt(draft: DecisionDraft, opened: PromptOpened, fact: number): void {
  const { agentId, process, promptId, question, shown, signature, notTakenOf, recordedAtMs, held, action } = opened;
  const { kind, exact, risk, screenDisagrees } = question;
  // The runner's clock may be ahead of the supervisor's.
  const readyAt = Math.min(opened.seenAt, draft.now) + opened.guardMs;
  const details = { kind, ...shown, exact, risk, screenDisagrees, signature, notTakenOf, recordedAtMs };
  const hasOwnEllipsis = isCutShort(shown) && !shown.toolCall && (question.subject ?? '').length < NEVER_CUT_CHARS;
  const origin = {
    ...(hasOwnEllipsis && { cut: false }),
    ...(question.silent && { silent: true }),
    ...(held && { held }),
    ...(action && { actionId: action.id }),
  };
  draft.add({ type: 'PromptDetected', data: { agentId, process, promptId, ...details, ...origin, readyAt, fact } });
}

/** What the policy and the session's history make of a new prompt. Only this sees the unredacted question. */
export function firstEvaluation(
  { run, now }: DecisionDraft,
  session: Session,
  opened: PromptOpened,
  verdict: Verdict = judgeInSession(judge, run, session, opened),
): Evaluation & Offer {
  const { question } = opened;
  const { action, proposedAction, rule, reason, options } = verdict;
  const denyOnly = action === 'deny';
  const decisions = question.choices.filter((choice) => !denyOnly || choice === 'deny');
  const { dryRun } = session.policy;
  const judged: Evaluation =
    !denyOnly && isAlreadyAllowed(session, opened)
      ? { action: 'allow', proposedAction, rule: null, reason: 'already_allowed', automatic: true, dryRun }
      : { action, proposedAction, rule, reason, automatic: action !== 'ask', dryRun, ...(options && { options }) };
  const reasonToAsk = initialReasonToAsk(now, session, opened, judged);
  return { ...(reasonToAsk ? asked(judged, reasonToAsk) : judged), decisions, takesText: question.takesText, denyOnly };
}

/** Journals the first evaluation, after how many people the prompt needs and with what they could have remembered. */
export function evaluatePrompt(
  draft: DecisionDraft,
  session: Session,
  prompt: Prompt,
  opened: PromptOpened,
  verdict: PromptVerdict = judgeInSession(judge, draft.run, session, opened),
): void {
  const { agentId, promptId, question, policyOnly } = opened;
  if (verdict.action === 'ask' && !policyOnly)
    requireApprovals(draft, session, prompt, question, askerOf(session, opened));
  const evaluation = firstEvaluation(draft, draft.latest(session), opened, verdict);
  if (policyOnly && !evaluation.automatic) return closePrompt(draft, session, promptId, 'left_to_dialog');
  const isAskedByPolicy = verdict.action === 'ask' && evaluation.reason === verdict.reason;
  const { veto } = verdict;
  // No rule can overrule a hook, so there is none to remember.
  const proposal = isAskedByPolicy && !veto ? proposalFor(session, opened) : undefined;
  const data = { agentId, promptId, ...evaluation, ...(proposal && { proposal }), ...(veto && { veto }) };
  draft.add({ type: 'PromptEvaluated', data });
}

/** Enough people allowed this call while it was held, and the agent now asks about exactly that. */
function isAlreadyAllowed(session: Session, opened: PromptOpened): boolean {
  const { action, question } = opened;
  if (!action?.isWhole || !question.exact || question.screenDisagrees) return false;
  const approvers = actionOf(session, action.id)?.approvedBy.length ?? 0;
  return approvers > 0 && approvers >= (quorumFor(session.policy, question, askerOf(session, opened))?.needed ?? 1);
}

function initialReasonToAsk(
  now: number,
  session: Session,
  { promptId, notTakenOf, signature, held = false, action, seenAt }: PromptOpened,
  evaluation: Evaluation,
): Reason | undefined {
  if (promptOf(session, promptId)?.typedOverBy) return 'typed_at_terminal';
  if (notTakenOf) return 'answer_not_taken';
  if (!evaluation.automatic) return undefined;
  const heldSinceSeen = !held && session.holdEndedAt !== null && session.holdEndedAt > seenAt;
  const prompt = { signature, held, actionId: action?.id ?? null, evaluation };
  return sessionReasonToAsk(session, prompt, now) ?? (heldSinceSeen ? 'operator_attached' : undefined);
}

function asked({ proposedAction, rule, dryRun, veto }: Evaluation, reason: Reason): Evaluation {
  return { action: 'ask', proposedAction, rule, reason, automatic: false, dryRun, ...(veto && { veto }) };
}

/** Leaves a pending prompt to a person from now on. `narrowed` takes answers off its offer. */
export function escalateToPerson(
  draft: DecisionDraft,
  { agent }: Session,
  { id: promptId, evaluation, offer }: Prompt,
  reason: Reason,
  narrowed: Partial<Offer> = {},
): void {
  if (!evaluation) return;
  const data = { agentId: agent.agentId, promptId, ...asked(evaluation, reason), ...offer, ...narrowed };
  draft.add({ type: 'PromptEvaluated', data });
}

/** The prompts that the policy means to answer, and for which it has not yet journaled its decision. */
export function awaitingPolicy(session: Session): Prompt[] {
  return session.prompts.filter((prompt) => prompt.evaluation?.automatic && phaseOf(prompt, session) === 'pending');
}

export function closePrompt(
  draft: DecisionDraft,
  session: Session,
  promptId: string | undefined,
  reason: WithdrawalReason,
  fact?: number,
): void {
  const latest = draft.latest(session);
  const prompt = promptOf(latest, promptId);
  if (!prompt) return;
  const data = { agentId: latest.agent.agentId, promptId: prompt.id, ...(fact !== undefined && { fact }) };
  if (prompt.typedOverBy && reason === 'agent_withdrew') {
    draft.add({ type: 'PromptAnsweredAtTerminal', data: { ...data, actor: prompt.typedOverBy } });
    return;
  }
  const duringAnswer = phaseOf(prompt, latest) === 'delivering';
  draft.add({ type: 'PromptWithdrawn', data: { ...data, reason: duringAnswer ? 'closed_during_answer' : reason } });
}

/** A submitted plan keeps to its submitter's policy, which may be stricter than the config's. */
export function reloadPolicy(draft: DecisionDraft, command: CommandOf<'ReloadPolicy'>): void {
  if (!draft.run.plan?.submitter) replacePolicy(draft, command);
}

export function replacePolicy(draft: DecisionDraft, { actor, policy, tightened }: DataOf<'PolicyReloaded'>): void {
  draft.add({ type: 'PolicyReloaded', data: { policy, tightened, actor } });
  // The unredacted question is not kept, so the new policy cannot judge what the old one was about to answer.
  for (const session of draft.run.sessions) {
    for (const prompt of awaitingPolicy(session)) escalateToPerson(draft, session, prompt, 'policy_changed');
    requireApprovalsOfOpenPrompts(draft, session);
  }
}
