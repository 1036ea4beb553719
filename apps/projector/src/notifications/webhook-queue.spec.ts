import { testMessage } from '#domain/webhooks/message';
import { until } from '../../../../test/support/belay.js';
import { Receiver } from '../../../../test/support/receiver.js';
import { signature } from './post.js';
import { WebhookQueue } from './webhook-queue.js';

let receiver, outcomes, logged;
beforeEach(async () => {
  receiver = await new Receiver().listen();
  [outcomes, logged] = [[], []];
});
afterEach(() => receiver.close());

function queueOf(ids, settings = {}, waitingMax = undefined) {
  const webhook = { name: 'team', url: receiver.url('/hook'), format: 'generic', timeoutMs: 30_000, headers: {} };
  const note = (...said) => logged.push(said);
  const log = { debug: note, info: note, warn: note };
  const queue = new WebhookQueue({ ...webhook, ...settings }, log, (outcome) => outcomes.push(outcome), waitingMax);
  for (const id of ids) queue.add(testMessage(id, 'now', undefined));
  return queue;
}
const ended = (count) => until('the outcomes', () => outcomes.length === count && outcomes);
const ids = () => receiver.requests.map(({ headers }) => headers['webhook-id']);

it('signs as the example of Standard Webhooks does', () => {
  expect(
    signature(
      'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw',
      'msg_p5jXN8AQM9LWM0D4loKWxJek',
      1614265330,
      '{"test": 2432232314}',
    ),
  ).toBe('v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=');
});

it('waits as long as it is asked to, then sends the same notice and the ones behind it', async () => {
  receiver.respond = (_, response) =>
    response.writeHead(receiver.requests.length === 1 ? 429 : 200, { 'retry-after': '1.5' }).end();
  queueOf(['a', 'b']);
  expect(await ended(2)).toEqual(['sent', 'sent']);
  expect(ids()).toEqual(['msg_a', 'msg_a', 'msg_b']);
  expect(receiver.requests[1].at - receiver.requests[0].at).toBeGreaterThan(1400);
});

it('reaches a receiver that was down, and logs no address', async () => {
  await receiver.close();
  queueOf(['a']);
  await until('a failed try', () => logged.length > 0);
  await receiver.listen(receiver.port);
  expect(await ended(1)).toEqual(['sent']);
  expect(JSON.stringify(logged)).toMatch(/"team".*ECONNREFUSED/);
  expect(JSON.stringify(logged)).not.toMatch(/127\.0\.0\.1|\/hook/);
});

it('does not repeat what got no answer', async () => {
  receiver.respond = (_, response) => response.destroy();
  queueOf(['a']);
  expect([await ended(1), ids()]).toEqual([['unknown'], ['msg_a']]);
});

it('waits for an answer no longer than its timeout', async () => {
  receiver.respond = () => undefined;
  queueOf(['a'], { timeoutMs: 300 });
  expect(await ended(1)).toEqual(['unknown']);
  expect(logged.at(-1)[1].detail).toBe('no answer (timeout)');
});

it("logs a refusal's reason, even if its body never ends", async () => {
  receiver.respond = (_, response) => response.writeHead(400).write('invalid_blocks');
  queueOf(['a'], { timeoutMs: 1000 });
  expect([await ended(1), logged.at(-1)[1].detail]).toEqual([['failed'], 'HTTP 400 (invalid_blocks)']);
});

it('follows no redirect', async () => {
  receiver.respond = (_, response) => response.writeHead(307, { location: receiver.url('/elsewhere') }).end();
  queueOf(['a']);
  expect([await ended(1), receiver.to('/elsewhere')]).toEqual([['failed'], []]);
});

it('drops what does not fit, and on closing gives the rest one try', async () => {
  receiver.respond = (_, response) => response.writeHead(503, { 'retry-after': '200' }).end();
  await queueOf(['a', 'b', 'c'], {}, 2).close();
  expect([outcomes, ids()]).toEqual([
    ['dropped', 'failed', 'failed'],
    ['msg_a', 'msg_b'],
  ]);
});
