import { Refusal } from '../refusals.js';
import type { CommandOf, PersonCommand } from './model/commands.js';
import type { RunEvent } from './model/events.js';
import { isAlive, promptAbout, type Run, type Session, sessionOf } from './model/state.js';

/** Undefined while the runner has yet to carry the request out. */
export type Completion = 'done' | Refusal | undefined;

/** How far a request has got, from the run as it stood when the request was accepted and as it stands now. */
export function completionOf(command: PersonCommand, accepted: Run, now: Run): Completion {
  // Ending is done once the agents are gone: the last hooks may be slow, and cannot change the outcome.
  if (command.type === 'End')
    return now.endedAt !== null || (now.hooks.claim && !now.sessions.some(isAlive)) ? 'done' : undefined;
  if (command.type !== 'Stop' && command.type !== 'Start' && command.type !== 'Restart') return 'done';
  const then = sessionOf(accepted, command.agentId);
  const session = sessionOf(now, command.agentId);
  if (!then || !session) return 'done';
  if (then.status === 'starting') return launched(session);

  if (session.process > then.process) return command.type === 'Stop' ? 'done' : launched(session);
  if (session.status === 'running') return new Refusal('stop_unconfirmed');
  if (isAlive(session) || session.restartFor) return undefined;
  return command.type === 'Stop'
    ? 'done'
    : new Refusal(
        'launch_failed',
        'The restart was cancelled by a stop, the end of the run or the loss of its runner, so the agent is not running.',
      );
}

/** What a person's accepted answer or line led to. Its events may be followed by the policy's answer to another prompt. */
export function resultOfInput(
  command: CommandOf<'Answer'> | CommandOf<'SendLine'>,
  { run, events }: { readonly run: Run; readonly events: readonly RunEvent[] },
) {
  const [deliveryId] = events.flatMap(({ type, data }) =>
    type === 'LineAccepted' || (type === 'DecisionMade' && data.by === 'human') ? data.deliveryId : [],
  );
  const approvals = deliveryId === undefined && events[0] && promptAbout(run, events[0])?.approvals;
  return {
    deliveryId,
    ...(approvals && { approvalsMissing: approvals.needed - approvals.given.length }),
    ...('remember' in command && command.remember && { remembered: rememberedIn(events) }),
  };
}

export function rememberedIn(events: readonly RunEvent[]) {
  return events.flatMap(({ type, data }) => (type === 'RuleRemembered' ? data.remembered : []));
}

/** A new run has begun once no agent is still starting, unless none of them could be launched. */
export function completionOfStart({ sessions, plan }: Run): Completion {
  if (plan) return 'done';
  const launches = sessions.map(launched);
  if (launches.includes(undefined)) return undefined;
  return launches.includes('done') ? 'done' : launches[0];
}

function launched({ status, notes }: Session): Completion {
  if (status === 'starting') return undefined;
  if (status === 'lost') return new Refusal('launch_spec_lost');
  return status === 'failed' ? new Refusal('launch_failed', notes[0]) : 'done';
}
