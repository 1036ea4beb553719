import { useInstallation } from '../support/belay.js';
import { eventsOf } from '../support/gateway.js';
import { Receiver } from '../support/receiver.js';
import { asking, DESKTOP, launch, PHONE, useVisitors, written } from './visitor.js';

const user = useInstallation({ shared: true });
const open = useVisitors(user);
let receiver;

beforeAll(async () => {
  receiver = await new Receiver().listen();
  await user.up(
    user.config({ notifications: { webhooks: [{ name: 'team', url: receiver.url('/'), answers: true }] } }),
  );
});
afterAll(() => receiver.close());

it.each([
  { ...DESKTOP, verb: 'Deny', done: 'Denied.', keys: 'n\n' },
  { ...PHONE, verb: 'Allow', done: 'Allowed.', keys: 'y\n' },
])("a notice's link opens just its prompt on a $device with no token, and answers once", async (device) => {
  const runId = await launch(user, asking('Publish <b>shop</b> 2.0?', device.device));
  const { json } = await receiver.toldOf(await user.prompt(runId));
  const visitor = await open(device, new URL(json.url).hash.slice(1), null);
  await visitor.sees('Publish <b>shop</b> 2.0?');
  await visitor.sees(`Run ${runId} in project`);
  expect(await visitor.barriers()).toEqual([]);
  expect(await eventsOf(user, runId, 'DecisionMade')).toEqual([]);

  await visitor.press(device.verb);
  await visitor.sees(device.done);
  expect(await written(user, device.device)).toBe(device.keys);
  expect((await eventsOf(user, runId, 'DecisionMade'))[0].data.actor.notice).toMatchObject({
    webhook: 'team',
    by: 'link',
  });

  await visitor.page.reload();
  await visitor.sees('This notice was used already');
  expect(await visitor.barriers()).toEqual([]);
  await visitor.page.getByRole('link', { name: 'Open Belay' }).click();
  await visitor.sees('Sign in to Belay');
});
