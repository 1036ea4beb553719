import { finishHook } from './hooks/hooks.js';
import { recordOutputKept, recordSilence, recordTurnEnded } from './plans/plans.js';
import type { DecisionDraft } from './evolve/decision-draft.js';
import type { Fact, FactBatch, PromptOpened } from './model/facts.js';
import { isAlive, type Session, sessionOf } from './model/state.js';
import { freeHand } from './hand/hand.js';
import { endRun } from './processes/processes.js';
import { awaitsPolicy, closePrompt, detectPrompt, evaluatePrompt, escalateToPerson } from './prompts/prompts.js';

type ProcessFact = Exclude<Extract<Fact, { agentId: string }>, { type: 'OutputKept' }>;

/** Turns the runner's facts into events, skipping those that were resent. */
export function recordFacts(draft: DecisionDraft, { hosting, first, facts }: FactBatch): void {
  if (hosting !== draft.run.hosting?.id) {
    for (const fact of facts) recordFromLostRunner(draft, fact);
    return;
  }
  const { lastFact } = draft.run;
  for (const [index, fact] of facts.entries()) {
    if (first + index > lastFact) recordFact(draft, fact, first + index);
  }
  // Evaluated last, so that a prompt whose withdrawal is already known never becomes pending.
  for (const opened of facts.filter((fact) => fact.type === 'PromptOpened')) {
    const session = sessionOf(draft.run, opened.agentId);
    if (session?.prompt?.id === opened.promptId && !session.prompt.evaluation) evaluatePrompt(draft, session, opened);
  }
}

function recordFromLostRunner(draft: DecisionDraft, fact: Fact): void {
  if (fact.type !== 'Exited' || !sessionOf(draft.run, fact.agentId)?.lostProcesses.includes(fact.process)) return;
  const { agentId, process, exitCode, signal } = fact;
  draft.add({ type: 'ProcessExited', data: { agentId, process, exitCode, signal, reason: 'process_exit_stale' } });
}

function recordFact(draft: DecisionDraft, fact: Fact, number: number): void {
  if (fact.type === 'RunnerShuttingDown') return endRun(draft, 'runner_shutdown', { fact: number });
  if (fact.type === 'EndedUnjournaled')
    return endRun(draft, 'ended_by_operator', { actor: fact.actor, fact: number, journaledLate: true });
  if (fact.type === 'HookRan') return finishHook(draft, fact.number, fact.result, number);
  const session = sessionOf(draft.run, fact.agentId);
  if (session?.process !== fact.process) return;
  if (fact.type === 'OutputKept') recordOutputKept(draft, session, fact, number);
  else if (isAlive(session)) recordProcessFact(draft, session, fact, number);
}

function recordProcessFact(draft: DecisionDraft, session: Session, fact: ProcessFact, number: number): void {
  const of = { agentId: fact.agentId, process: fact.process, fact: number };
  switch (fact.type) {
    case 'Started':
      return draft.add({
        type: 'ProcessStarted',
        data: { ...of, pid: fact.pid, warnings: fact.warnings, recording: fact.recording },
      });
    case 'Recorded':
      return draft.add({ type: 'RecordingFinished', data: { ...of, ...fact.recording } });
    case 'NotRecorded':
      return draft.add({ type: 'RecordingFailed', data: { ...of, message: fact.message } });
    case 'NotStarted':
      return draft.add({ type: 'LaunchFailed', data: { ...of, message: fact.message } });
    case 'ActivityChanged':
      return draft.add({ type: 'ActivityChanged', data: { ...of, activity: fact.activity } });
    case 'Silent':
      return recordSilence(draft, session, number);
    case 'TurnEnded':
      return recordTurnEnded(draft, session, fact, number);
    case 'Survived':
      return draft.add({ type: 'StopFailed', data: of });
    case 'StoppedUnjournaled':
      return draft.add({
        type: 'StopRequested',
        data: { ...of, reason: 'stop', actor: fact.actor, journaledLate: true },
      });
    case 'Exited': {
      const { exitCode, signal, signalled } = fact;
      const afterKeys = session.status === 'running' && session.prompt?.typedOverBy;
      closePrompt(draft, session, afterKeys ? 'agent_withdrew' : 'process_ended');
      return draft.add({ type: 'ProcessExited', data: { ...of, exitCode, signal, signalled, reason: 'process_exit' } });
    }
    case 'PromptOpened':
      return openPrompt(draft, session, fact, number);
    case 'PromptClosed':
      if (session.prompt?.id === fact.promptId) closePrompt(draft, session, 'agent_withdrew', number);
      return;
    case 'PromptTypedOver': {
      const { agentId, promptId, actor } = fact;
      // Recorded even if the prompt has been answered, since the keys may have reached the agent before that answer.
      draft.add({ type: 'PromptTypedOver', data: { agentId, promptId, actor, fact: number } });
      if (session.prompt?.id === promptId && awaitsPolicy(session))
        escalateToPerson(draft, session, 'typed_at_terminal');
    }
  }
}

function openPrompt(draft: DecisionDraft, session: Session, opened: PromptOpened, number: number): void {
  closePrompt(draft, session, 'replaced');
  // A hand that was taken just by typing is freed, so that the policy can answer the dialog.
  if (session.hand?.mode === 'chat') freeHand(draft, session, 'prompt_opened');
  detectPrompt(draft, opened, number);
}
