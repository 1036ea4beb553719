import { judgeCall, type CallVerdict } from '../../policy/judge-call.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { GateVerdict } from '../model/action.js';
import type { CallReported, Fact, PromptOpened } from '../model/facts.js';
import { actionOf, callAtHooks, sessionOf, type Run, type Session } from '../model/state.js';
import { recordGateResult } from '../prompts/gate-hooks.js';
import { judgeInSession } from '../prompts/judge-in-session.js';
import type { PromptVerdict } from '../prompts/prompts.js';

/**
 * Journals a tool call with the policy's verdict. If the call must wait, returns the prompt that it becomes. With gate
 * hooks, a call that would go ahead is sent to them first, and is judged again when it is reported with their result.
 */
export function reportAction(
  draft: DecisionDraft,
  session: Session,
  call: CallReported,
  fact: number,
): { readonly opened: PromptOpened; readonly verdict: PromptVerdict } | undefined {
  const { agentId, process, actionId, tool, subagent, question, shown, hooks } = call;
  if (hooks && !callAtHooks(session, actionId)) return undefined;
  const judged = judgeInSession(judgeCall, draft.run, session, call);
  const byPolicy = gateVerdict(draft.run, session, call, judged);
  if (!hooks && goesAhead(byPolicy) && draft.run.hooks.gates.length > 0) {
    const grounds = { rule: judged.rule, reason: judged.reason, unasked: byPolicy === 'unasked' };
    const data = { agentId, process, actionId, summary: shown.summary, ...grounds, fact };
    draft.add({ type: 'CallSentToHooks', data });
    return undefined;
  }
  const veto = hooks && goesAhead(byPolicy) ? recordGateResult(draft, session, actionId, hooks, fact) : undefined;
  const verdict: PromptVerdict = veto ? { ...judged, action: 'ask', reason: 'hook_veto', veto } : judged;
  const gate = veto ? 'held' : byPolicy;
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

const goesAhead = (gate: GateVerdict | undefined) => gate === 'allowed' || gate === 'unasked';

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
    return goesAhead(gate) ? fact.actionId : [];
  });
}
