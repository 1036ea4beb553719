import type { CommandOf } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { DataOf } from '../model/events.js';
import { isAlive } from '../model/state.js';
import { recordFinding } from '../deliveries/deliveries.js';
import { endRun } from './processes.js';
import { closePrompt } from '../prompts/prompts.js';

export function takeOver(draft: DecisionDraft, command: CommandOf<'TakeOver'>): void {
  const { outageAt, runnerLost, thawedBy, lostSeq } = command;
  if (lostSeq !== undefined) recordEventsLost(draft, lostSeq, runnerLost);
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

/** The run's state is older than its agents are, so nothing can be decided from it, and the run ends. */
export function recordEventsLost(draft: DecisionDraft, knownSeq: number, runnerDied = false): void {
  draft.add({ type: 'EventsLost', data: { knownSeq } });
  endRun(draft, 'events_lost');
  const { hosting } = draft.run;
  if (hosting) recordRunnerLost(draft, hosting.id, runnerDied ? {} : { givenUp: true });
}

export function abandon(draft: DecisionDraft, { actor }: CommandOf<'Abandon'>): void {
  endRun(draft, 'ended_by_operator', { actor });
  for (const { agent, delivery, uncertainDeliveries } of draft.run.sessions) {
    const unreported = uncertainDeliveries.filter(({ finding }) => finding === null).map((each) => each.delivery);
    for (const { id: deliveryId } of delivery ? [...unreported, delivery] : unreported) {
      const finding = { verdict: 'unknown', reason: 'runner_given_up' } as const;
      recordFinding(draft, { type: 'RecordFinding', agentId: agent.agentId, deliveryId, finding });
    }
  }
  const { hosting } = draft.run;
  if (hosting) recordRunnerLost(draft, hosting.id, { actor, givenUp: true });
}

export function recordRunnerSilence(draft: DecisionDraft, { since }: CommandOf<'RecordSilence'>): void {
  const { silentSince, hosting } = draft.run;
  if (since !== null && silentSince === null && hosting) draft.add({ type: 'RunnerSilent', data: { since } });
  if (since === null && silentSince !== null) draft.add({ type: 'RunnerAnswered', data: { silentSince } });
}

export function recordOutage(draft: DecisionDraft, failedAt: number): void {
  const { lastOutageAt } = draft.run;
  if (lastOutageAt === null || failedAt > lastOutageAt) draft.add({ type: 'JournalRecovered', data: { failedAt } });
}

export function recordRunnerLost(
  draft: DecisionDraft,
  hostingId: string,
  how: Omit<DataOf<'RunnerLost'>, 'hostingId'> = {},
): void {
  if (draft.run.hosting?.id !== hostingId) return;
  draft.add({ type: 'RunnerLost', data: { hostingId, ...how } });
  for (const session of draft.run.sessions.filter(isAlive)) {
    for (const { id } of session.prompts) closePrompt(draft, session, id, 'process_ended');
    draft.add({ type: 'ProcessLost', data: { agentId: session.agent.agentId, process: session.process } });
  }
}
