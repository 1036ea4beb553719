import type { PeoplesRequests } from '#contracts/messages/supervisor';
import { type Actor, basicActor } from '#domain/actor';
import { Refusal } from '#domain/refusals';

const UNKNOWN_ACTOR_FIELD = /in actor, property \w+ should not exist/;

/**
 * During an upgrade a supervisor of release 0.1.0 may still run, which refuses an actor with more than a name, a role
 * and a connection. It does so before it acts, so the request can safely be sent again with only those.
 */
export function suitingOlderSupervisors(supervisor: PeoplesRequests): PeoplesRequests {
  const send = <Reply>(actor: Actor, as: (actor: Actor) => Promise<Reply>) =>
    as(actor).catch((error: unknown) => {
      const refusal = Refusal.from(error);
      if (refusal?.code !== 'request_invalid' || !UNKNOWN_ACTOR_FIELD.test(refusal.message)) throw error;
      return as(basicActor(actor));
    });
  return {
    ...supervisor,
    startRun: (request) => send(request.actor, (actor) => supervisor.startRun({ ...request, actor })),
    type: (request) => send(request.actor, (actor) => supervisor.type({ ...request, actor })),
    resize: (request) => send(request.actor, (actor) => supervisor.resize({ ...request, actor })),
    command: ({ command, ...request }) =>
      send(command.actor, (actor) => supervisor.command({ ...request, command: { ...command, actor } })),
  };
}
