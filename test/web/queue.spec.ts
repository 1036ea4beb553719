import { until, useInstallation } from '../support/belay.js';
import { addToken, asking, DESKTOP, DEVICES, endRuns, launch, useVisitors, written } from './visitor.js';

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
    await vic.sees('Sign in to Belay');
    expect(await user.prompts(runId)).toMatchObject([{ id, status: 'pending' }]);
  });
});

it('answers by key only the card that was selected and seen', async () => {
  const first = await ask('First?', 'first');
  const second = await ask('Second?', 'second');
  const ann = await visit(DESKTOP);
  const { keyboard } = ann.page;
  await ann.button('Allow', ann.card('Second?')).click({ trial: true });

  // In one go, so that no delay of the test's own can pass for a pause.
  await ann.page.evaluate(`
    for (const key of 'jade') document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
  `);
  await ann.card('First?').locator('.deny kbd').waitFor();
  await keyboard.down('d');
  expect(await written(user, 'first')).toBe('n\n');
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

it('takes no click on a card that has just slid into place', async () => {
  const upper = await ask('Upper?', 'upper');
  await ask('Lower?', 'lower');
  const ann = await visit(DESKTOP);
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
  expect(await written(user, 'lower')).toBe('n\n');
});

it('masks a credential, and keeps it out of the page', async () => {
  await user.prompt(await launch(user, `read -s -p 'Password: ' secret; echo "$secret" > secret`));
  const ann = await visit(DESKTOP);
  const field = ann.page.getByLabel('Credential', { exact: true });
  await field.fill('correct horse');
  expect([await field.getAttribute('type'), await field.getAttribute('autocomplete')]).toEqual(['password', 'off']);
  expect(await ann.page.content()).not.toContain('correct horse');
  expect(await ann.page.getByRole('article').getByRole('button').allInnerTexts()).toEqual(['Send']);
  await ann.press('Send');
  expect(await written(user, 'secret')).toBe('correct horse\n');
});

it('signs in once by a link, which leaves the address bar, and keeps only a session', async () => {
  const [{ url }] = (await user.json('web')).items;
  const [ann, bo] = [await visit(DESKTOP, '/', null), await visit(DESKTOP, '/', null)];
  await ann.page.goto('about:blank');
  await ann.page.goto(url);
  await ann.sees('Nothing is waiting');
  expect(ann.page.url()).toBe(`${ann.origin}/#/`);
  const kept = await ann.page.evaluate('({ ...localStorage, cookie: document.cookie })');
  expect(kept).toEqual({ 'belay.session': expect.stringMatching(/^session\./), cookie: '' });

  await bo.page.goto(url);
  await bo.sees('That link has been used');
  expect(await bo.barriers()).toEqual([]);
});

it('ends its session on the server when it signs out, and says so if it could not', async () => {
  const ann = await visit(DESKTOP);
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
});

it('rings and notifies once for each prompt, and only after it was asked to', async () => {
  const ann = await visit(DESKTOP);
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
});
