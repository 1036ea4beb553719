import { useInstallation } from '../support/belay.js';
import { OidcProvider } from '../support/oidc-provider.js';
import { asking, DEVICES, launch, useVisitors, written } from './visitor.js';

const user = useInstallation({ shared: true });
const open = useVisitors(user);
let provider;

beforeAll(async () => {
  provider = await new OidcProvider().listen();
  provider.admit((await user.up(user.config({ gateway: { oidc: provider.settings } }))).url);
});
afterAll(() => provider.close());

async function signInAs(visitor, name) {
  await visitor.press(`Continue with ${new URL(provider.issuer).host}`);
  await visitor.page.getByLabel('User').fill(name);
  await visitor.press('Go');
}

it.each(DEVICES)('signs in through the provider on a $device, and comes back to the prompt', async (device) => {
  const { id } = await user.prompt(await launch(user, asking('Ship it?', device.device)));
  const visitor = await open(device, `/prompts/${id}`, null);
  await signInAs(visitor, 'eve');
  await visitor.sees('eve@example.test is in no group that has a role');
  await visitor.sees('Continue with');
  expect(await visitor.barriers()).toEqual([]);

  await visitor.page.context().clearCookies();
  await signInAs(visitor, 'ann');
  await visitor.button('People here: ann@example.test').waitFor();
  expect(visitor.page.url()).toBe(`${user.server.url}/#/prompts/${id}`);
  await visitor.press('Allow', visitor.card('Ship it?'));
  expect(await written(user, device.device)).toBe('y\n');
  visitor.trouble = visitor.trouble.filter((each) => !each.startsWith(`a request to ${provider.issuer}/`));
});
