import { type Actor, isSamePerson } from '../../actor.js';
import { quorumFor } from '../../policy/approvals-needed.js';
import type { Asker } from '../../policy/judge.js';
import type { Choice, Question } from '../../question.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { Refused } from '../model/commands.js';
import { type Approvals, promptOf, type Prompt, type Session } from '../model/state.js';

export const isApproved = ({ needed, given }: Approvals): boolean => given.length >= needed;

/** Journals that a prompt needs several people, if the policy says so. A prompt never comes to need fewer. */
export function requireApprovals(
  draft: DecisionDraft,
  session: Session,
  prompt: Prompt,
  question: Question,
  asker: Asker,
): void {
  // A silent wait asks for nothing that could be approved.
  const quorum = question.silent ? undefined : quorumFor(session.policy, question, asker);
  if (!quorum || quorum.needed <= (prompt.approvals?.needed ?? 1)) return;
  draft.add({ type: 'ApprovalsRequired', data: { agentId: session.agent.agentId, promptId: prompt.id, ...quorum } });
}

/** After a reload. Only the redacted question is left, and where its paths lead is unknown, which counts as a doubt. */
export function requireApprovalsOfOpenPrompts(draft: DecisionDraft, session: Session): void {
  const { agentId, cwd, sandboxed } = session.agent;
  for (const prompt of session.prompts) {
    const { decisions: choices, takesText } = prompt.offer;
    requireApprovals(draft, session, prompt, { ...prompt, choices, takesText }, { agentId, cwd, sandboxed, paths: {} });
  }
}

/** Why this person's answer cannot count. Once enough have approved, an answer that was not written can be sent again. */
export function quorumRefusal({ approvals }: Prompt, choice: Choice | undefined, actor: Actor): Refused {
  if (!approvals || choice === 'deny') return undefined;
  // Typed text or an option could mean yes.
  if (!choice) return 'approvals_needed';
  if (actor.notice) return 'approver_unnamed';
  const isRepeat = approvals.given.some((earlier) => isSamePerson(earlier, actor));
  return isRepeat && !isApproved(approvals) ? 'already_approved' : undefined;
}

/** Journals one person's allow, and says whether that was the last that is needed. */
export function approve(
  draft: DecisionDraft,
  session: Session,
  { id: promptId, approvals }: Prompt,
  actor: Actor,
): boolean {
  if (!approvals || isApproved(approvals)) return true;
  draft.add({ type: 'ApprovalGiven', data: { agentId: session.agent.agentId, promptId, actor } });
  const after = promptOf(draft.latest(session), promptId)?.approvals;
  return Boolean(after && isApproved(after));
}
