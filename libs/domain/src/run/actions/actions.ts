import { judgeCall, type CallVerdict } from '../../policy/judge-call.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { GateVerdict } from '../model/action.js';
import type { CallReported, Fact, PromptOpened } from '../model/facts.js';
import { actionOf, sessionOf, type Run, type Session } from '../model/state.js';
import type { Verdict } from '../../policy/verdict.js';
import { judgeInSession } from '../prompts/judge-in-session.js';

/** Journals a tool call with the policy's verdict. If the call must wait, returns the prompt that it becomes. */
export function reportAction(
  draft: DecisionDraft,
  session: Session,
  call: CallReported,
  fact: number,
): { readonly opened: PromptOpened; readonly verdict: Verdict } | undefined {
  const { agentId, process, actionId, tool, subagent, question, shown } = call;
  const verdict = judgeInSession(judgeCall, draft.run, session, call);
  const gate = gateVerdict(draft.run, session, call, verdict);
  const { proposedAction, rule, reason } = verdict;
  const details = { actionId, tool, subagent, kind: question.kind, ...shown };
  draft.add({
    type: 'ActionReported',
    data: { agentId, process, ...details, gate, proposedAction, rule, reason, fact },
  });
  if (gate !== 'held') return undefined;
  const asPrompt = { promptId: actionId, guardMs: 0, notTakenOf: null, action: { id: actionId, isWhole: true } };
  return { opened: { ...call, type: 'PromptOpened', ...asPrompt, held: true }, verdict };
}

function gateVerdict({ endReason }: Run, { status }: Session, call: CallReported, verdict: CallVerdict): GateVerdict {
  if (!call.waits) return 'observed';
  if (endReason !== null || status !== 'running') return 'stopped';
  if (verdict.holds) return 'held';
  return verdict.action === 'allow' ? 'allowed' : 'unasked';
}

/**
 * Which of these calls may go ahead. It is read from the run's state, and not from a decision's events, so that facts
 * which are sent again get the same answer.
 */
export function releasedAmong(run: Run, facts: readonly Fact[]): string[] {
  return facts.flatMap((fact) => {
    if (fact.type !== 'CallReported') return [];
    const gate = actionOf(sessionOf(run, fact.agentId), fact.actionId)?.gate;
    return gate === 'allowed' || gate === 'unasked' ? fact.actionId : [];
  });
}
