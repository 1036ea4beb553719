import { Refusal } from '#domain/refusals';
import { suitingOlderSupervisors } from './older-supervisors.js';

const BASIC = { name: 'owner', role: 'operator', connection: 'c1' };
const FULL = { ...BASIC, unixUser: { uid: 1000, name: 'ann' } };

async function actorsSent(refusal) {
  const sent = [];
  const command = async ({ command: { actor } }) => {
    sent.push(actor);
    if (actor.unixUser) throw refusal;
  };
  const request = { runId: 'run00001', command: { type: 'End', actor: FULL } };
  await Promise.allSettled([suitingOlderSupervisors({ command }).command(request)]);
  return sent;
}

it('says less about a person to a supervisor that refuses to hear it', async () => {
  const message = 'The request is malformed: in command, in actor, property unixUser should not exist.';
  expect(await actorsSent(new Refusal('request_invalid', message))).toEqual([FULL, BASIC]);
});

it.each(['request_invalid', 'supervisor_unavailable'])('sends nothing again after any other %s', async (code) => {
  expect(await actorsSent(new Refusal(code))).toEqual([FULL]);
});
