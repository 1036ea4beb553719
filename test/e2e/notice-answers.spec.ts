import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { ask, eventsOf, launch } from '../support/gateway.js';
import { NTFY, press, startNtfy } from '../support/ntfy.js';

const asking = (question, file) => `printf '%s [y/N] ' '${question}'; read answer; echo "$answer" > ${file}`;

// Over NATS, where a pass also has to get through each service's permissions.
(NTFY ? describe : describe.skip)('with a real ntfy server', () => {
  const user = useInstallation({ shared: true });
  let ntfy, server, flags;
  const hook = (topic, more) => ({ name: topic, format: 'ntfy', url: `${ntfy.url}/${topic}`, ...more });
  const usual = () => [hook('phone', { answers: true }), hook('wall', { also: ['denied', 'run_ended'] })];
  const setWebhooks = (webhooks) => writeFileSync(flags[1], JSON.stringify({ notifications: { webhooks } }));
  const about = (topic, runId, title = /waits/) =>
    ntfy.message(topic, (each) => each.message.includes(runId) && title.test(each.title));
  const written = (file) => until(`the file ${file}`, () => user.file(file));

  beforeAll(async () => {
    ntfy = await startNtfy();
    flags = user.config({});
    server = await user.up(['--split', ...flags]);
  });
  beforeEach(() => setWebhooks(usual()));
  afterAll(() => ntfy.stop());

  it('a button answers its prompt once, and the journal names its notice', async () => {
    const { runId } = await launch(user, `${asking('Ship it?', 'first')}; ${asking('And again?', 'second')}`);
    const { id } = await user.prompt(runId);
    const notice = await about('phone', runId);
    expect(notice.message).toContain(`Ship it? [y/N]\nRun ${runId} in project.`);
    expect(await about('wall', runId)).not.toHaveProperty('actions');

    const [allow, deny] = notice.actions;
    await Promise.all([notice.click, allow.url].flatMap((url) => [fetch(url), fetch(url, { method: 'HEAD' })]));
    const swapped = await press(notice, 'Deny', { body: deny.body.replace('"deny"', '"allow"') });
    expect(swapped.error.code).toBe('unsupported_decision');
    expect(await eventsOf(user, runId, 'DecisionMade')).toEqual([]);

    await user.kill('projector');
    const replies = await Promise.all([1, 2, 3].map(() => press(notice, 'Allow', { headers: { origin: ntfy.url } })));
    expect(replies.map((reply) => reply.outcome ?? reply.error.code).sort()).toEqual([
      'applied',
      'notice_stale',
      'notice_stale',
    ]);
    expect(replies[0].headers.get('access-control-allow-origin')).toBe('*');
    expect(await written('first')).toBe('y\n');
    await user.prompt(runId, (next) => next.id !== id);
    expect((await press(notice, 'Deny')).error.code).toBe('notice_stale');
    expect((await eventsOf(user, runId, 'DecisionMade')).map(({ data }) => data.actor)).toMatchObject([
      { name: 'notice:phone', notice: { id: `msg_${id}`, webhook: 'phone', by: 'button' } },
    ]);

    const { pass } = JSON.parse(allow.body);
    const folder = join(user.data, 'notices/main');
    const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    expect(stored.join() + server.stderr).not.toContain(pass);
    expect((await ask(server, pass, 'GET', '/api/prompts')).code).toBe('unauthorized');
  });

  it('a request that is not shown whole can only be denied, and a webhook that asks hears of that and of the end', async () => {
    const { runId } = await launch(
      user,
      `${asking('Use token=ghp_0123456789abcdefghijABCDEFGHIJ012345?', 'hidden')}; exit 3`,
    );
    const notice = await about('phone', runId);
    expect(notice.actions.map(({ label }) => label)).toEqual(['Deny']);
    expect((await press(notice, 'Deny')).outcome).toBe('applied');
    expect(await written('hidden')).toBe('n\n');
    expect((await about('wall', runId, /denied/)).message).toMatch(/\[REDACTED\].*\nDenied by notice:phone/);
    expect((await about('wall', runId, /ended/)).message).toContain('agent: exit code 3');
  });

  it('a reload of the policy brings in new webhooks, and ends the buttons of one that may no longer answer', async () => {
    const { runId } = await launch(user, `${asking('One?', 'one')}; ${asking('Two?', 'two')}`);
    const notice = await about('phone', runId);
    setWebhooks([hook('phone'), hook('added')]);
    expect(await user.json('policy', 'reload', runId, ...flags)).toMatchObject({ code: 0, items: [{ notices: [] }] });
    expect((await press(notice, 'Allow')).error.code).toBe('notice_stale');
    await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' });
    expect((await about('added', runId)).message).toContain('Two?');

    const config = { path: '/other.yaml', text: JSON.stringify({ notifications: { webhooks: [hook('other')] } }) };
    const { notices } = await user.api(`/api/runs/${runId}/policy`, { config });
    expect(notices).toEqual([expect.stringContaining('/other.yaml are not used')]);
  });
});
