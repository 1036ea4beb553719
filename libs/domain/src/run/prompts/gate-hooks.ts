import type { HookVeto } from '../../reasons.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { GateRequest, GateResult } from '../model/hook.js';
import { promptOf, type Prompt, type Run, type Session } from '../model/state.js';

/** Whether the policy means to allow a prompt that the gate hooks have yet to pass. */
export function awaitsHooks({ hooks }: Run, { evaluation, hasPassedHooks }: Prompt): boolean {
  if (hooks.gates.length === 0 || hasPassedHooks || !evaluation?.automatic) return false;
  // An answer that repeats a person's is theirs, and may be the very one that overruled a veto.
  return evaluation.action !== 'deny' && evaluation.reason !== 'already_allowed';
}

/** All that waits for the gate hooks in a session. */
export function gateRequestsOf(run: Run, { prompts, callsAtHooks }: Session): GateRequest[] {
  const { gates: hooks } = run.hooks;
  if (hooks.length === 0) return [];
  return [
    ...callsAtHooks.map(({ actionId: id, rule, reason, unasked }) => ({ id, hooks, rule, reason, unasked })),
    ...prompts.flatMap((prompt) => {
      const { id, evaluation } = prompt;
      if (!evaluation || !awaitsHooks(run, prompt)) return [];
      return { id, hooks, rule: evaluation.rule, reason: evaluation.reason, unasked: false };
    }),
  ];
}

/** Journals a pass, or returns the veto. A result that leaves out one of the run's gate hooks is a veto. */
export function recordGateResult(
  draft: DecisionDraft,
  { agent: { agentId } }: Session,
  about: string,
  { passed, veto }: GateResult,
  fact: number,
): HookVeto | undefined {
  if (veto) return veto;
  const { gates } = draft.run.hooks;
  const hook = gates.find((name) => !passed.includes(name));
  if (hook !== undefined) return { hook, outcome: 'unknown', exitCode: null, output: '' };
  draft.add({ type: 'HooksPassed', data: { agentId, about, hooks: gates, fact } });
  return undefined;
}

/** Only the first result counts, so a veto stands even if the next runner runs the hooks again. */
export function recordPromptChecked(
  draft: DecisionDraft,
  session: Session,
  { promptId, hooks }: Pick<FactOf<'PromptChecked'>, 'promptId' | 'hooks'>,
  fact: number,
): void {
  const prompt = promptOf(session, promptId);
  if (!prompt?.evaluation || !awaitsHooks(draft.run, prompt)) return;
  const veto = recordGateResult(draft, session, promptId, hooks, fact);
  if (!veto) return;
  const { proposedAction, rule, dryRun } = prompt.evaluation;
  const asked = { action: 'ask', proposedAction, rule, reason: 'hook_veto', automatic: false, dryRun, veto } as const;
  draft.add({
    type: 'PromptEvaluated',
    data: { agentId: session.agent.agentId, promptId, ...asked, ...prompt.offer, fact },
  });
}
