import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { until, useInstallation } from '../support/belay.js';
import { Receiver, unusedPort } from '../support/receiver.js';

const ASK = 'read -r -p "Go on? [y/N] " answer';
const user = useInstallation();
let receiver;
beforeEach(async () => (receiver = await new Receiver().listen()));
afterEach(() => receiver.close());

const withWebhooks = (webhooks, more = {}) => user.config({ notifications: { webhooks }, ...more });

it('tells each webhook of every agent that waits, and decides while one of them hangs', async () => {
  const held = [];
  receiver.respond = ({ path }, response) => (path === '/hangs' ? held.push(response) : response.end());
  const headers = { Authorization: 'Bearer header-secret' };
  const config = withWebhooks(
    [
      { name: 'slow', url: receiver.url('/hangs'), format: 'slack', timeout: '10m' },
      { name: 'ours', url: receiver.url('/url-secret'), secret: 'signing-secret', headers },
      { url: receiver.url('/my-topic'), format: 'ntfy' },
      { url: receiver.url('/urgent'), format: 'discord', min_severity: 'critical' },
    ],
    { agents: ['one', 'two'].map((id) => ({ id, command: ['bash', '-c', `${ASK}; echo $answer > ${id}`] })) },
  );
  const server = await user.up(config);
  const prompts = [
    await user.prompt(server.runId, ({ agentId }) => agentId === 'one'),
    await user.prompt(server.runId, ({ agentId }) => agentId === 'two'),
  ];
  for (const prompt of prompts) {
    const { json, headers, body } = await receiver.toldOf(prompt);
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers).toMatchObject({
      authorization: 'Bearer header-secret',
      'webhook-signature': `v1,${createHmac('sha256', 'signing-secret').update(signed).digest('base64')}`,
    });
    expect(json).toMatchObject({ kind: 'pending_decision', url: `${server.url}/#/prompts/${prompt.id}` });
  }
  await until('both pushes, and the request that hangs', () => receiver.to('/').length === 2 && held.length === 1);
  expect(await user.api(`/api/prompts/${prompts[0].id}/answer`, { decision: 'allow' })).toMatchObject({
    outcome: 'applied',
  });

  server.child.kill();
  await until('the stop', () => server.stderr.includes('"service":"projector","msg":"Stopped"'));
  const said = server.stderr.split('\n').filter((line) => line.includes('"webhook"'));
  expect(
    said
      .map((line) => JSON.parse(line))
      .map(({ webhook, outcome }) => `${webhook} ${outcome}`)
      .sort(),
  ).toEqual(['ours sent', 'ours sent', 'slow dropped', 'slow unknown', 'webhook 3 sent', 'webhook 3 sent']);
  expect(server.stderr).not.toMatch(new RegExp(`-secret|my-topic|:${receiver.port}`));
});

it('sends nothing again after a restart of the projector, whatever became of the config', async () => {
  const config = withWebhooks([{ url: receiver.url('/') }]);
  const server = await user.up(['--split', ...config]);
  const before = await user.prompt(await user.script(ASK));
  await receiver.toldOf(before);

  writeFileSync(config[1], 'notifications: [');
  process.kill(server.pids.projector, 'SIGSTOP');
  const runId = await user.script(ASK);
  await until('a prompt in the journal', async () => (await user.events(runId, 'PromptEvaluated')).length > 0);
  await user.kill('projector');
  const meanwhile = await user.prompt(runId);
  await receiver.toldOf(meanwhile);
  expect(receiver.promptIds).toEqual([before.id, meanwhile.id]);
});

it("tells of a job's prompt from the job's own server alone", async () => {
  const config = withWebhooks([{ url: receiver.url('/') }]);
  const job = user.spawn(['run', ...config, '--', 'bash', '-c', `until [ -e go ]; do sleep 0.02; done; ${ASK}`]);
  await until('the job', async () => (await user.json('runs')).items.length > 0);
  const server = await user.up(config);
  user.write('go');
  const { json } = await until('a notice', () => receiver.requests[0]);
  expect(json.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#\/prompts\//);
  expect(json.url).not.toContain(`${server.url}/`);
  await user.json('allow', json.event_id);
  expect(await job.exited).toBe(0);
  server.child.kill();
  await server.exited;
  expect(receiver.requests).toHaveLength(1);
});

it('says what became of a test notice at each webhook, by name', async () => {
  receiver.respond = ({ path }, response) => response.writeHead(path === '/gone' ? 404 : 204).end();
  const good = { name: 'good', url: receiver.url('/good'), format: 'discord', min_severity: 'critical' };
  const bad = [{ url: receiver.url('/gone') }, { name: 'down', url: `http://127.0.0.1:${await unusedPort()}/` }];
  expect(await user.json('notify', 'test', ...withWebhooks([good, ...bad]))).toMatchObject({
    code: 1,
    items: [
      { webhook: 'good', outcome: 'sent', detail: 'HTTP 204' },
      { webhook: 'webhook 2', outcome: 'failed', detail: 'HTTP 404' },
      { webhook: 'down', outcome: 'failed', detail: 'no connection (ECONNREFUSED)' },
    ],
  });
  expect(await user.belay(['notify', 'test', ...withWebhooks([good])])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/good +discord +sent/),
  });
  const off = user.config({ notifications: { enabled: false, webhooks: [good] } });
  expect(await user.json('notify', 'test', ...off)).toMatchObject({ code: 1, error: 'no_webhooks' });
});
