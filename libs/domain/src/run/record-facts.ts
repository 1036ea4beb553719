import { finishHook } from './hooks/hooks.js';
import { recordPromptChecked } from './prompts/gate-hooks.js';
import { recordCommit } from './plans/branch.js';
import { recordOutputKept, recordSilence } from './plans/plans.js';
import type { DecisionDraft } from './evolve/decision-draft.js';
import type { Fact, FactBatch, PromptOpened } from './model/facts.js';
import { dialogOf, promptOf, type Run, isAlive, type Session, sessionOf } from './model/state.js';
import { freeHand } from './hand/hand.js';
import { endRun } from './processes/processes.js';
import { recordRefusedFact } from './processes/refused-messages.js';
import { recordTurnEnded } from './processes/turns.js';
import {
  awaitingPolicy,
  closePrompt,
  detectPrompt,
  escalateToPerson,
  evaluatePrompt,
  firstEvaluation,
  type PromptVerdict,
} from './prompts/prompts.js';
import { reportAction } from './actions/actions.js';
import { deniesAtRisk, recordGate } from './actions/coverage.js';
import { stopTasksPastLimits } from './plans/spend.js';
import { recordUsage } from './processes/record-usage.js';

type ProcessFact = Exclude<
  Extract<Fact, { agentId: string }>,
  { type: 'OutputKept' | 'PromptOpened' | 'CallReported' }
>;

/** A prompt that has yet to be evaluated. A held call comes with its verdict. */
interface Opening {
  readonly opened: PromptOpened;
  readonly verdict?: PromptVerdict;
}

/** Turns the runner's facts into events, skipping those that were resent. */
export function recordFacts(draft: DecisionDraft, { hosting, first, facts }: FactBatch): void {
  if (hosting !== draft.run.hosting?.id) {
    for (const fact of facts) recordFromLostRunner(draft, fact);
    return;
  }
  const { lastFact } = draft.run;
  const opened: Opening[] = [];
  for (const [index, fact] of facts.entries()) {
    const opening = first + index > lastFact ? recordFact(draft, fact, first + index) : undefined;
    if (opening) opened.push(opening);
  }
  // Evaluated last, so that a prompt whose withdrawal is already known never becomes pending.
  for (const { opened: fact, verdict } of opened) {
    const { agentId, promptId } = fact;
    const session = sessionOf(draft.run, agentId);
    const prompt = promptOf(session, promptId);
    if (session && prompt) evaluatePrompt(draft, session, prompt, fact, verdict);
  }
}

/** Which of these requests the policy does not answer, so that their agents should go on to draw a dialog. */
export function leftToDialogAmong(run: Run, facts: readonly Fact[]): string[] {
  return facts.flatMap((fact) =>
    fact.type === 'PromptOpened' && fact.policyOnly && !promptOf(sessionOf(run, fact.agentId), fact.promptId)
      ? fact.promptId
      : [],
  );
}

function recordFromLostRunner(draft: DecisionDraft, fact: Fact): void {
  if (fact.type !== 'Exited' || !sessionOf(draft.run, fact.agentId)?.lostProcesses.includes(fact.process)) return;
  const { agentId, process, exitCode, signal } = fact;
  draft.add({ type: 'ProcessExited', data: { agentId, process, exitCode, signal, reason: 'process_exit_stale' } });
}

function recordFact(draft: DecisionDraft, fact: Fact, number: number): Opening | undefined {
  if (fact.type === 'RunnerShuttingDown') endRun(draft, 'runner_shutdown', { fact: number });
  else if (fact.type === 'RunnerReplaced')
    draft.add({ type: 'RunnerReplaced', data: { hostingId: draft.run.hosting?.id ?? '', fact: number } });
  else if (fact.type === 'EndedUnjournaled')
    endRun(draft, 'ended_by_operator', { actor: fact.actor, fact: number, journaledLate: true });
  else if (fact.type === 'HookRan') finishHook(draft, fact.number, fact.result, number);
  else if (fact.type === 'WorkCommitted') recordCommit(draft, fact, number);
  else if (fact.type === 'Refused') {
    const standIn = recordRefusedFact(draft, fact, number);
    if (standIn) recordFact(draft, standIn, number);
  } else {
    const session = sessionOf(draft.run, fact.agentId);
    if (session?.process !== fact.process) return undefined;
    if (fact.type === 'OutputKept') recordOutputKept(draft, session, fact, number);
    else if (!isAlive(session)) return undefined;
    else if (fact.type === 'PromptOpened') return openPrompt(draft, session, { opened: fact }, number);
    else if (fact.type === 'CallReported') {
      const held = reportAction(draft, session, fact, number);
      return held && openPrompt(draft, session, held, number);
    } else recordProcessFact(draft, session, fact, number);
  }
  return undefined;
}

function recordProcessFact(draft: DecisionDraft, session: Session, fact: ProcessFact, number: number): void {
  const of = { agentId: fact.agentId, process: fact.process, fact: number };
  switch (fact.type) {
    case 'Started': {
      const { pid, recording, coverage, gate, sandbox } = fact;
      const warnings = [...fact.warnings, ...(gate === 'missing' ? deniesAtRisk(session.policy) : [])];
      const seen = { ...(coverage && { coverage }), ...(gate && { gate }), ...(sandbox && { sandbox }) };
      return draft.add({ type: 'ProcessStarted', data: { ...of, pid, warnings, recording, ...seen } });
    }
    case 'GateProved':
    case 'GateSilent':
      return recordGate(draft, session, fact, number);
    case 'ConversationStarted':
      return draft.add({ type: 'ConversationStarted', data: { ...of, conversationId: fact.conversationId } });
    case 'UsageReported':
      recordUsage(draft, session, fact, number);
      // At once, so that no call which follows in the same batch is let go.
      return stopTasksPastLimits(draft);
    case 'TaskGaveUp':
      return draft.add({ type: 'TaskGaveUp', data: of });
    case 'TurnFailed':
      // An agent that is stopped while it retries reports, as it exits, the error that was journaled with its stall.
      if (session.task?.attempt?.stopReason === 'stalled' && session.error === fact.class) return;
      return draft.add({ type: 'TurnFailed', data: { ...of, class: fact.class, code: fact.code } });
    case 'CallEnded': {
      const { actionId, outcome, exitCode } = fact;
      return draft.add({ type: 'ActionEnded', data: { ...of, actionId, outcome, exitCode } });
    }
    case 'DenialExplained': {
      const { agentId, promptId, words, told } = fact;
      return draft.add({ type: 'DenialExplained', data: { agentId, promptId, words, told, fact: number } });
    }
    case 'SegmentRecorded':
      return draft.add({ type: 'RecordingSegmentClosed', data: { ...of, segment: fact.segment } });
    case 'Recorded':
      return draft.add({ type: 'RecordingFinished', data: { ...of, ...fact.recording } });
    case 'NotRecorded':
      return draft.add({ type: 'RecordingFailed', data: { ...of, message: fact.message } });
    case 'SnapshotTaken':
      return draft.add({ type: 'SnapshotTaken', data: { ...of, ...fact.snapshot } });
    case 'SnapshotFailed': {
      const { moment, root, message } = fact;
      return draft.add({ type: 'SnapshotFailed', data: { ...of, moment, root, message } });
    }
    case 'NotStarted':
      return draft.add({ type: 'LaunchFailed', data: { ...of, message: fact.message } });
    case 'ActivityChanged':
      return draft.add({ type: 'ActivityChanged', data: { ...of, activity: fact.activity } });
    case 'Silent':
      return recordSilence(draft, session, fact, number);
    case 'TurnEnded':
      return recordTurnEnded(draft, session, fact, number);
    case 'TimingsDisputed':
      return draft.add({ type: 'TimingsDisputed', data: { ...of, conflicts: fact.conflicts } });
    case 'VerdictGiven':
      return draft.add({ type: 'VerdictGiven', data: { ...of, verdict: fact.verdict } });
    case 'TerminalFailed':
      return draft.add({ type: 'TerminalFailed', data: { ...of, code: fact.code } });
    case 'Survived':
      return draft.add({ type: 'StopFailed', data: of });
    case 'StoppedUnjournaled':
      return draft.add({
        type: 'StopRequested',
        data: { ...of, reason: 'stop', actor: fact.actor, journaledLate: true },
      });
    case 'Exited': {
      const { exitCode, signal, signalled, warnings } = fact;
      for (const { id, typedOverBy } of session.prompts)
        closePrompt(
          draft,
          session,
          id,
          session.status === 'running' && typedOverBy ? 'agent_withdrew' : 'process_ended',
        );
      return draft.add({
        type: 'ProcessExited',
        data: { ...of, exitCode, signal, signalled, reason: 'process_exit', ...(warnings && { warnings }) },
      });
    }
    case 'PromptChecked':
      return recordPromptChecked(draft, session, fact, number);
    case 'PromptClosed':
      return closePrompt(draft, session, fact.promptId, 'agent_withdrew', number);
    case 'PromptTypedOver': {
      const { agentId, promptId, actor } = fact;
      // Recorded even if the prompt has been answered, since the keys may have reached the agent before that answer.
      draft.add({ type: 'PromptTypedOver', data: { agentId, promptId, actor, fact: number } });
      const overtaken = awaitingPolicy(session).find(({ id }) => id === promptId);
      if (overtaken) escalateToPerson(draft, session, overtaken, 'typed_at_terminal');
    }
  }
}

function openPrompt(draft: DecisionDraft, session: Session, opening: Opening, number: number): Opening | undefined {
  const { opened } = opening;
  // The agent will draw a dialog for what the policy does not answer, and that dialog is the prompt.
  if (opened.policyOnly && !firstEvaluation(draft, session, opened).automatic) return undefined;
  if (!opened.held) {
    closePrompt(draft, session, dialogOf(session)?.id, 'replaced');
    // A hand that was taken just by typing is freed, so that the policy can answer the dialog.
    if (session.hand?.mode === 'chat') freeHand(draft, session, 'prompt_opened');
  }
  detectPrompt(draft, opened, number);
  return opening;
}
