import { until } from '../support/belay.js';
import { addToken, attach, eventsOf, launch, untilEnded } from '../support/gateway.js';

/** Enough for two segments of a recording, which end only between batches. */
const LONG_OUTPUT = 'yes "A line that compresses well" | head -c 10000000';

/** Has two people attach to a program with a long recording, and one ask the other for it. Resolves to the run's id. */
export async function sharedRun(user) {
  const agent = await launch(user, `until [ -e shared ]; do sleep 0.05; done; ${LONG_OUTPUT}`);
  const happens = (type) => until(type, async () => (await eventsOf(user, agent.runId, type)).length > 0);
  await happens('ProcessStarted');
  const first = await attach(user.server, user.server.token, agent);
  const second = await attach(user.server, await addToken(user, 'colleague', 'operator'), agent);
  first.send({ type: 'hand', action: 'take' });
  await happens('HandTaken');
  second.send({ type: 'hand', action: 'request' });
  await happens('HandRequested');
  second.socket.close();
  await happens('HandRequestClosed');
  first.socket.close();
  user.write('shared');
  await untilEnded(user, agent.runId);
  return agent.runId;
}
