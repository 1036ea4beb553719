import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { addToken, asking, DESKTOP, DEVICES, endRuns, launch, PHONE, useVisitors, written } from './visitor.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
beforeAll(() => user.up(user.config({ notifications: { enabled: true, bell: true, desktop: true } })));
afterEach(() => endRuns(user));

const ask = async (question, file) => user.prompt(await launch(user, asking(question, file)));

describe.each(DEVICES)('on a $device', (device) => {
  it('answers a prompt once, with its markup shown as text and its two answers alike', async () => {
    const { id } = await ask(`Show ${MARKUP}?`, device.device);
    const ann = await visit(device, `/prompts/${id}`);
    const card = ann.card(MARKUP);
    await card.getByRole('group', { name: 'Screen' }).getByText(MARKUP).waitFor();
    expect(await card.innerText()).toContain('No rule covers this.');
    expect(await card.locator('img, b').count()).toBe(0);
    expect(await ann.page.title()).toBe('(1) Queue · Belay');
    const [allow, deny] = await Promise.all(['Allow', 'Deny'].map((name) => ann.button(name).boundingBox()));
    expect([allow.width, allow.height]).toEqual([deny.width, deny.height]);
    expect(await ann.barriers()).toEqual([]);

    await ann.button('Allow').dblclick();
    expect(await written(user, device.device)).toBe('y\n');
    await ann.sees('no longer pending');
    expect(ann.posts).toEqual(['/api/session', `/api/prompts/${id}/answer`]);
    expect(await ann.page.title()).toBe('Queue · Belay');
  });

  it('lets a viewer watch and nothing else, and signs it out when its token is revoked', async () => {
    const { id, runId } = await ask('Deploy?', 'never');
    const vic = await visit(device, '/', await addToken(user, device.device, 'viewer'));
    await vic.sees('This token may only watch.');
    expect(await vic.card('Deploy?').locator('button, input, .screen').count()).toBe(0);
    const refusal = await vic.page.evaluate(async (path) => {
      const headers = { authorization: `Bearer ${localStorage.getItem('belay.session')}` };
      return (await fetch(path, { method: 'POST', headers, body: '{"decision":"allow"}' })).json();
    }, `/api/prompts/${id}/answer`);
    expect(refusal.error.code).toBe('read_only_actor');
    await vic.go(`/runs/${runId}/agents/bash`);
    await vic.sees('This token sees no terminals');

    await user.json('token', 'revoke', device.device);
    await vic.sees('You were signed out');
    expect(await user.prompts(runId)).toMatchObject([{ id, status: 'pending' }]);
  });
});

it('filters and groups a long queue at both sizes, and moves through all of it by key', async () => {
  const folders = ['shop', 'blog'].map((name) => join(user.cwd, 'a-long-way-down'.repeat(6), name));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const agents = Array.from({ length: 22 }, (_, at) => ({
    id: `job${at}`,
    name: `Worker ${at}`,
    cwd: folders[at % 2],
    command: ['bash', '-c', `read -p 'Ship part ${at}? [y/N] '; exec cat`],
  }));
  const config = { path: join(user.cwd, 'many.yaml'), text: JSON.stringify({ agents }) };
  await user.api('/api/runs', { cwd: user.cwd, env: user.env, config });
  await until('all prompts', async () => (await user.api('/api/prompts')).length === 22);

  let ann;
  const counts = (count) =>
    until(`${count} cards`, async () => (await ann.page.getByRole('article').count()) === count);
  for (const device of [PHONE, DESKTOP]) {
    await ann?.page.close();
    ann = await visit(device);
    await ann.page.getByLabel('Filter the queue').fill('SHIP worker 2?');
    await counts(2);
    await ann.page.getByLabel('Folder').selectOption({ label: 'shop (11)' });
    await ann.page.getByLabel('Filter the queue').fill('0?');
    await counts(3);
    await ann.sees('The filter hides 19 waiting prompts.');
    await ann.press('Show all');
    await ann.press('Group');
    await counts(20);
    const headings = ann.page.locator('main > h2');
    expect(await headings.allInnerTexts()).toEqual(folders.toSorted());
    const [end, room] = await Promise.all(
      ['bdi', '.folder'].map((part) => headings.locator(part).first().boundingBox()),
    );
    expect(end.x + end.width).toBeLessThanOrEqual(room.x + room.width + 1);
    expect(await ann.page.locator('.screen').count()).toBe(0);
    await ann.press('show screen', ann.page.getByRole('article').first());
    await ann.page.getByRole('group', { name: 'Screen' }).getByText('Ship part').waitFor();
    expect(await ann.barriers()).toEqual([]);
  }

  await ann.press('Group');
  const ids = (await user.api('/api/prompts')).map(({ id }) => id);
  const selected = () => ann.page.evaluate('document.activeElement.dataset.id');
  await ann.page.getByRole('article').nth(19).focus();
  await ann.page.keyboard.press('j');
  expect(await selected()).toBe(ids[20]);
  const name = await ann.page.locator('article:focus h2 bdi').innerText();
  await ann.page.locator('.deny kbd').waitFor();
  await ann.page.keyboard.press('d');
  await ann.sees(`Denied: ${name}`);
  await counts(21);
  await ann.page.keyboard.press('j');
  expect(await selected()).toBe(ids[21]);
});

it.each(DEVICES)('answers by key only the card that was selected and seen, on a $device', async (device) => {
  const first = await ask('First?', `first-${device.device}`);
  const second = await ask('Second?', 'second');
  const ann = await visit(device);
  const { keyboard } = ann.page;
  await ann.button('Allow', ann.card('Second?')).click({ trial: true });

  // In one go, so that no delay of the test's own can pass for a pause.
  await ann.page.evaluate(`
    for (const key of 'jade') document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
  `);
  await ann.card('First?').locator('.deny kbd').waitFor();
  await keyboard.down('d');
  expect(await written(user, `first-${device.device}`)).toBe('n\n');
  await ann.card('First?').waitFor({ state: 'detached' });
  await ann.button('Allow').click({ trial: true });
  await keyboard.press('a');

  await keyboard.press('j');
  await ann.card('Second?').locator('.deny kbd').waitFor();
  await keyboard.down('d');
  await keyboard.up('d');
  await keyboard.press('?');
  await ann.page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  expect(ann.posts).toEqual(['/api/session', `/api/prompts/${first.id}/answer`]);
  expect(await user.prompts(second.runId)).toHaveLength(1);
});

it.each(DEVICES)('takes no click on a card that has just slid into place, on a $device', async (device) => {
  const upper = await ask('Upper?', 'upper');
  await ask('Lower?', `lower-${device.device}`);
  const ann = await visit(device);
  await ann.button('Allow', ann.card('Lower?')).click({ trial: true });
  await ann.page.evaluate(`
    new MutationObserver((_, observer) => {
      if (document.querySelectorAll('article').length > 1) return;
      observer.disconnect();
      document.querySelector('.allow').click();
    }).observe(document.querySelector('main'), { childList: true });
  `);
  await user.api(`/api/prompts/${upper.id}/answer`, { decision: 'allow' });
  await ann.card('Upper?').waitFor({ state: 'detached' });
  await ann.press('Deny');
  expect(await written(user, `lower-${device.device}`)).toBe('n\n');
});

it.each(DEVICES)(
  'shows the question for each credential on a $device, and keeps the answers out of the page',
  async (device) => {
    const script = `read -s -p 'Current password: ' old; echo; read -s -p 'New password: ' new; echo "$old/$new" > secret-${device.device}`;
    const { runId } = await user.prompt(await launch(user, script));
    const ann = await visit(device);
    const field = ann.page.getByLabel('Credential', { exact: true });
    await ann.card('Current password:').waitFor();
    await field.fill('correct horse');
    expect([await field.getAttribute('type'), await field.getAttribute('autocomplete')]).toEqual(['password', 'off']);
    expect(await ann.page.content()).not.toContain('correct horse');
    expect(await ann.page.getByRole('article').getByRole('button').allInnerTexts()).toEqual(['Send']);
    await ann.press('Send');
    await ann.card('New password:').waitFor();

    await ann.go(`/runs/${runId}/agents/bash`);
    await ann.sees('Type at any time');
    const line = ann.page.getByLabel('Line', { exact: true });
    await line.fill('battery staple');
    expect(await line.getAttribute('type')).toBe('password');
    await ann.press('Send line');
    await ann.sees('Answer the prompt first.');
    expect(await line.inputValue()).toBe('');
    await field.fill('battery staple');
    await ann.press('Send');
    expect(await written(user, `secret-${device.device}`)).toBe('correct horse/battery staple\n');
    expect(JSON.stringify(await user.events(runId, 'PromptDetected'))).not.toContain('New password');
  },
);

it('keeps a refused answer at both sizes, covers no field with its toast, and leaves that to nobody else', async () => {
  await user.prompt(await launch(user, `read -p 'Your name? ' name`));
  const ann = await visit(PHONE);
  const field = ann.page.getByLabel('Typed answer');
  await ann.atEachSize(async (device) => {
    await field.fill('x'.repeat(5000));
    await ann.press('Send');
    await ann.sees('at most 4096 bytes');
    expect(await field.inputValue()).toHaveLength(5000);
    const [toasts, page, card] = await Promise.all(
      ['.toasts', 'main', 'article'].map((part) => ann.page.locator(part).boundingBox()),
    );
    if (device === PHONE) expect(toasts.y + toasts.height).toBeLessThanOrEqual(page.y);
    else expect(toasts.y).toBeGreaterThanOrEqual(card.y + card.height);
    expect(await ann.barriers()).toEqual([]);

    await ann.page.getByRole('button', { name: 'People here' }).click();
    await ann.press('Sign out');
    await ann.signIn(user.server.token);
    await field.waitFor();
    expect(await ann.page.getByRole('log').innerText()).toBe('');
  });
});

it.each(DEVICES)(
  'signs in once by a link on a $device, which leaves the address bar, and keeps only a session',
  async (device) => {
    const [{ url }] = (await user.json('web')).items;
    const [ann, bo] = [await visit(device, '/', null), await visit(device, '/', null)];
    await ann.page.goto('about:blank');
    await ann.page.goto(url);
    await ann.sees('Nothing is waiting');
    expect(ann.page.url()).toBe(`${ann.origin}/#/`);
    const kept = await ann.page.evaluate('({ ...localStorage, cookie: document.cookie })');
    expect(kept).toEqual({ 'belay.session': expect.stringMatching(/^session\./), cookie: '' });

    await bo.page.goto(url);
    await bo.sees('That link has been used');
    expect(await bo.barriers()).toEqual([]);
    await bo.signIn((await user.json('web')).items[0].url);
    await bo.sees('Nothing is waiting');
    await bo.page.goto(url);
    await bo.page.getByRole('log').getByText('That link has been used').waitFor();
  },
);

it.each(DEVICES)(
  'ends its session on the server when it signs out, and says so if it could not, on a $device',
  async (device) => {
    const ann = await visit(device);
    const signOut = async () => {
      await ann.sees('Nothing is waiting');
      const session = await ann.page.evaluate("localStorage.getItem('belay.session')");
      await ann.page.getByRole('button', { name: 'People here' }).click();
      await ann.press('Sign out');
      await ann.sees('Sign in to Belay');
      expect(await ann.page.evaluate('localStorage.length')).toBe(0);
      return (await fetch(`${ann.origin}/api/me`, { headers: { authorization: `Bearer ${session}` } })).status;
    };
    expect(await signOut()).toBe(401);
    expect(await ann.page.getByRole('alert').count()).toBe(0);

    await ann.signIn(user.server.token);
    await ann.page.route('**/api/session/end', (route) => route.abort());
    expect(await signOut()).toBe(200);
    await ann.sees('may still be open');
  },
);

it.each(DEVICES)(
  'rings and notifies once for each prompt, and only after it was asked to, on a $device',
  async (device) => {
    const ann = await visit(device);
    await ann.page.evaluate(`
    window.alerts = [];
    window.Notification = class {
      static requestPermission = async () => 'granted';
      constructor(title, { tag }) { this.tag = tag; alerts.push(tag); }
      close() { alerts.push('closed ' + this.tag); }
    };
    OscillatorNode.prototype.start = () => alerts.push('bell');
    OscillatorNode.prototype.stop = () => {};
    0;
  `);
    await ann.sees('Nothing is waiting');
    await ask('Unannounced?', 'unannounced');
    await ann.card('Unannounced?').waitFor();
    await ann.press('Turn alerts on');
    const alerts = (count) => until(`${count} alerts`, () => ann.page.evaluate(`alerts.length >= ${count} && alerts`));

    const one = await ask('One?', 'one');
    await alerts(3);
    const two = await ask('Two?', 'two');
    await alerts(5);
    await user.api(`/api/prompts/${one.id}/answer`, { decision: 'deny' });
    expect(await alerts(6)).toEqual(['bell', 'bell', one.id, 'bell', two.id, `closed ${one.id}`]);
  },
);
