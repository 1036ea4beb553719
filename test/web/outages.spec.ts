import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { eventsOf, untilEnded } from '../support/gateway.js';
import { blockJournal } from '../support/journal-lock.js';
import { asking, DESKTOP, DEVICES, endRuns, launch, PHONE, useVisitors, written } from './visitor.js';

const user = useInstallation({ shared: true });
const visit = useVisitors(user);
beforeAll(() => user.up(['--split']));
afterEach(() => endRuns(user));

const stall = (service) => process.kill(user.server.pids[service], 'SIGSTOP');
const banner = (visitor, text) => visitor.page.getByRole('alert').getByText(text);

it('reconnects at both sizes with no ghost prompt, no old answer and no old key', async () => {
  const kept = await user.prompt(await launch(user, asking('Kept?', 'kept')));
  const ghost = await user.prompt(await launch(user, `printf 'Ghost? [y/N] '; read answer`));
  const typed = await launch(
    user,
    'echo before; until [ -e outage ]; do sleep 0.05; done; echo during; sleep 600 & exec cat > typed',
  );
  const visitors = [await visit(DESKTOP), await visit(PHONE)];
  const typist = await visit(DESKTOP, `/runs/${typed}/agents/bash`);
  await typist.screenShows('before');
  const allow = (visitor) => visitor.button('Allow', visitor.card('Kept?'));
  for (const visitor of visitors) await allow(visitor).click({ trial: true });
  const { pid } = await user.agent(ghost.runId, () => true);

  stall('gateway');
  try {
    await Promise.all(visitors.map((visitor) => allow(visitor).click()));
    for (const visitor of visitors) {
      await banner(visitor, 'Connection lost.').waitFor();
      await visitor.sees('its outcome is unknown');
      expect(await visitor.page.title()).toBe('(?) Queue · Belay');
      expect(await visitor.page.getByRole('article').count()).toBe(0);
    }
    await typist.atEachSize(() => typist.sees('Not attached.'));
    await typist.page.locator('.emulator').click();
    await typist.page.keyboard.type('old\n');
    process.kill(pid, 'SIGKILL');
    user.write('outage');
  } finally {
    await user.kill('gateway');
  }

  for (const visitor of visitors) {
    await visitor.card('Kept?').waitFor();
    expect(await visitor.page.getByRole('article').count()).toBe(1);
    await until('the banners to go', async () => (await visitor.page.locator('.banner').count()) === 0);
    expect(visitor.posts).toEqual(['/api/session', `/api/prompts/${kept.id}/answer`]);
  }
  await visitors[1].press('Deny');
  expect(await written(user, 'kept')).toBe('n\n');
  expect(await typist.screenShows('during')).toBe('before during');
  await typist.sees('Type at any time');
  await typist.page.keyboard.type('new\n');
  expect(await written(user, 'typed')).toBe('new\n');
});

it('drops keys at both sizes while it says so, and tells the holder that a restart took the hand', async () => {
  const holders = [];
  for (const device of DEVICES) {
    const runId = await launch(user, `sleep 600 & exec cat > held-${device.device}`);
    holders.push(await visit(device, `/runs/${runId}/agents/bash`));
  }
  const inBoth = (steps) => Promise.all(holders.map(steps));
  await inBoth(async (ann) => {
    await ann.press('Take the hand');
    await ann.sees('You have the hand.');
  });
  stall('projector');
  try {
    await inBoth(async (ann) => {
      await ann.sees('keys are dropped');
      await ann.page.keyboard.type('old\n');
      expect(await ann.barriers()).toEqual([]);
    });
  } finally {
    process.kill(user.server.pids.projector, 'SIGCONT');
  }
  await inBoth(async (ann, at) => {
    await ann.sees('You have the hand.');
    await ann.page.keyboard.type('new\n');
    expect(await written(user, `held-${DEVICES[at].device}`)).toBe('new\n');
  });
  await user.kill('gateway');
  await inBoth(async (ann) => {
    await ann.sees('You have lost the hand');
    await ann.sees(/Type at any time|owner has the hand/);
  });
});

it('says on every page at both sizes that the journal has failed, and thaws the run', async () => {
  await user.prompt(await launch(user, asking('Deploy?', 'thawed')));
  const ann = await visit(DESKTOP);
  await ann.button('Allow').click({ trial: true });
  const mend = blockJournal(user);
  try {
    await ann.press('Allow');
    await ann.sees('An answer is being written');
    expect(await ann.button('Deny').isDisabled()).toBe(true);
    await ann.sees('so this cannot be answered');
    await ann.atEachSize(async () => {
      await ann.button('Thaw').click({ trial: true });
      expect(await ann.barriers()).toEqual([]);
    });
    await ann.go('/statistics');
    await banner(ann, 'The journal has failed').waitFor();
  } finally {
    mend();
  }
  await ann.press('Thaw');
  await banner(ann, 'The journal has failed').waitFor({ state: 'detached' });
  await ann.go('/');
  await ann.press('Deny');
  expect(await written(user, 'thawed')).toBe('n\n');
});

it('shows a frozen session at both sizes, and resolves its uncertain write', async () => {
  const cases = [];
  for (const device of DEVICES) {
    const name = device.device;
    const { runId } = await user.prompt(await launch(user, asking(`Deploy ${name}?`, name), name));
    cases.push({ device, name, runId });
  }
  for (const each of cases) each.ann = await visit(each.device);
  const inBoth = (steps) => Promise.all(cases.map(steps));
  const allow = ({ ann, name }) => ann.button('Allow', ann.card(name));
  await inBoth((each) => allow(each).click({ trial: true }));

  stall('runner');
  try {
    await inBoth(async (each) => {
      const { ann, name } = each;
      // The banners that the stall brings move the card, which then takes no click for a moment.
      await until(
        'the answer to go out',
        async () =>
          ann.posts.length > 1 ||
          allow(each)
            .click({ timeout: 1000 })
            .catch(() => false),
      );
      for (const other of cases) await banner(ann, `${other.name} is frozen.`).waitFor();
      await ann.page
        .locator('.banner', { hasText: `${name} is frozen.` })
        .getByRole('link')
        .click();
      await ann.sees(`This write to ${name} is uncertain.`);
      expect(await ann.button('It was written').count()).toBe(0);
      expect(await ann.barriers()).toEqual([]);
    });
    // With its ledger gone, the next runner can prove nothing.
    rmSync(join(user.data, 'runner', 'ledgers'), { recursive: true });
  } finally {
    await user.loseRunner();
  }

  await inBoth(async ({ ann, name, runId }) => {
    await ann.button('It was written').waitFor();
    expect(await ann.barriers()).toEqual([]);

    // The end of the run settles nothing, and the lost agent's recording stays unchecked.
    await user.api(`/api/runs/${runId}/end`, {});
    await untilEnded(user, runId);
    const { agents } = await user.api(`/api/runs/${runId}`);
    const [deliveryId] = agents[0].uncertainDeliveries;
    const listed = (title) => ann.page.getByRole('list', { name: title }).getByRole('link', { name: deliveryId });
    await ann.go(`/runs/${runId}`);
    await ann.sees('Verified only in part.');
    await ann.sees(/Recording .* not checked/);
    expect(await ann.barriers()).toEqual([]);
    await ann.go('/deliveries');
    await listed('Still uncertain').waitFor();
    expect(await ann.barriers()).toEqual([]);
    await listed('Still uncertain').click();

    // On the desktop it is resolved elsewhere, while the page stands open.
    await ann.button('It was written').waitFor();
    if (name === 'phone') await ann.confirm('It was not written', 'Record');
    else await user.api(`/api/deliveries/${deliveryId}/resolve`, { as: 'not_written' });
    await ann.sees('owner looked, and recorded it as not written');
    expect(await eventsOf(user, runId, 'DeliveryResolved')).toMatchObject([
      { data: { as: 'not_written', actor: { name: 'owner' } } },
    ]);
    expect([user.file(name), await ann.button('It was written').count()]).toEqual([undefined, 0]);
    await ann.go('/deliveries');
    await listed('Settled').waitFor();
  });
});
