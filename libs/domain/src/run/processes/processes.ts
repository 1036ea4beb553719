import type { Actor } from '../../actor.js';
import type { CommandOf, Refused } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { DataOf } from '../model/events.js';
import { hasDeliveryInFlight, isAlive, type Session } from '../model/state.js';
import { deliveryRefusal, slotRefusal } from '../deliveries/write-slot.js';
import type { EndReason } from '../../reasons.js';

export function launch(draft: DecisionDraft, { agent, process }: Session, actor?: Actor): void {
  const { hosting } = draft.run;
  if (!hosting) return;
  const data = { agentId: agent.agentId, process: process + 1, ledger: hosting.ledger, ...(actor && { actor }) };
  draft.add({ type: 'LaunchRequested', data });
}

export function requestStop(
  draft: DecisionDraft,
  session: Session,
  why: Pick<DataOf<'StopRequested'>, 'reason' | 'actor' | 'fact'>,
): void {
  draft.add({ type: 'StopRequested', data: { agentId: session.agent.agentId, process: session.process, ...why } });
}

/** Why no new process may be launched yet: bytes meant for the old one could reach it. */
export function relaunchRefusal(draft: DecisionDraft, session: Session): Refused {
  return slotRefusal(draft, session) ?? (hasDeliveryInFlight(session) ? 'delivery_uncertain' : undefined);
}

export function start(
  draft: DecisionDraft,
  session: Session,
  { actor, hosted, awaitsSpec }: CommandOf<'Start'>,
): Refused {
  if (session.task) return 'task_of_plan';
  if (isAlive(session)) return 'agent_still_running';
  const refused = relaunchRefusal(draft, session);
  if (refused) return refused;
  if (hosted) {
    const { hosting } = draft.run;
    // The launch spec went to another runner process than the journal names. The next census shows which is gone.
    if (hosting && hosting.id !== hosted.hosting.id) return 'runner_unavailable';
    draft.add({ type: 'RunHosted', data: { hosting: hosted.hosting, agents: hosted.agents } });
  } else if (awaitsSpec ?? !session.launchable) return 'launch_spec_lost';
  launch(draft, session, actor);
  return undefined;
}

export function stop(draft: DecisionDraft, session: Session, { actor }: CommandOf<'Stop'>): Refused {
  if (!isAlive(session)) return 'agent_not_running';
  // While the journal is down a delivery never settles, so Stop, which is all that an operator has left, does not wait.
  const refused = draft.context.journalFailed ? undefined : deliveryRefusal(session);
  if (refused) return refused;
  const mayComeBack = session.restartFor ?? session.task?.attempt?.stoppedByPerson === false;
  if (session.status !== 'stopping' || mayComeBack) requestStop(draft, session, { reason: 'stop', actor });
  return undefined;
}

export function restart(draft: DecisionDraft, session: Session, command: CommandOf<'Restart'>): Refused {
  if (session.task ?? !isAlive(session)) return start(draft, session, { ...command, type: 'Start' });
  const refused = relaunchRefusal(draft, session);
  if (refused) return refused;
  if (!session.restartFor) requestStop(draft, session, { reason: 'restart', actor: command.actor });
  return undefined;
}

export function endRun(
  draft: DecisionDraft,
  reason: EndReason,
  cause: Omit<DataOf<'RunEndRequested'>, 'reason'> = {},
): void {
  if (draft.run.endReason === null) draft.add({ type: 'RunEndRequested', data: { reason, ...cause } });
}
