import type { CommandOf } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import { isAlive } from '../model/state.js';
import { endRun } from './processes.js';
import { closePrompt } from '../prompts/prompts.js';

export function takeOver(draft: DecisionDraft, { outageAt, runnerLost, thawedBy }: CommandOf<'TakeOver'>): void {
  if (outageAt !== null) recordOutage(draft, outageAt);
  const why = thawedBy ? ({ reason: 'thaw', actor: thawedBy } as const) : ({ reason: 'takeover' } as const);
  draft.add({ type: 'EpochTaken', data: { epoch: draft.run.epoch + 1, ...why } });
  // Nobody could renew a hand while the run had no supervisor.
  for (const session of draft.run.sessions.filter(({ hand }) => hand)) {
    draft.updateKeyboard(session, { renewedAt: draft.now });
  }
  const { hosting } = draft.run;
  if (!runnerLost || !hosting) return;
  recordRunnerLost(draft, hosting.id);
  // The runner and the supervisor both went, as after a reboot, so nobody is left waiting to start the agents again.
  if (!thawedBy) endRun(draft, 'runner_lost');
}

export function recordOutage(draft: DecisionDraft, failedAt: number): void {
  const { lastOutageAt } = draft.run;
  if (lastOutageAt === null || failedAt > lastOutageAt) draft.add({ type: 'JournalRecovered', data: { failedAt } });
}

export function recordRunnerLost(draft: DecisionDraft, hostingId: string): void {
  if (draft.run.hosting?.id !== hostingId) return;
  draft.add({ type: 'RunnerLost', data: { hostingId } });
  for (const session of draft.run.sessions.filter(isAlive)) {
    for (const { id } of session.prompts) closePrompt(draft, session, id, 'process_ended');
    draft.add({ type: 'ProcessLost', data: { agentId: session.agent.agentId, process: session.process } });
  }
}
