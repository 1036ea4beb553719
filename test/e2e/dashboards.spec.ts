import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { connect } from '@nats-io/transport-node';
import { until, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';

const EXAMPLE = fileURLToPath(new URL('../../examples/follow-run.js', import.meta.url));
const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

function stockClient() {
  const { host, username, password } = new URL(user.server.natsUrl);
  return connect({ servers: host, user: username, pass: password });
}

it('gives a stock NATS client the events, views and notices of a run as plain JSON, in order', async () => {
  const nats = await stockClient();
  const heard = { events: [], prompts: [], status: [], notices: [] };
  const subjects = new Set();
  for (const [topic, messages] of Object.entries(heard)) {
    nats.subscribe(`belay.${topic}.>`, {
      callback: (_, message) => void (subjects.add(message.subject), messages.push(message.json())),
    });
  }
  await nats.flush();
  const ask = async (query, request) =>
    (await nats.request(`belay.query.${query}`, request && JSON.stringify(request))).json();

  const runId = await user.script('read -r -p "Go on? [y/N] " answer', ['--name', 'v1.2 *']);
  const prompt = await user.prompt(runId);
  expect(await ask('state', { runId })).toMatchObject({ seq: prompt.seq, pending: [prompt] });
  expect((await ask('runs')).runs).toMatchObject([{ runId, status: 'live' }]);
  expect((await ask('events', { from: 'x' })).error.code).toBe('request_invalid');
  await user.json('allow', prompt.id);
  const events = await user.ended(runId);
  await until('the last event', () => heard.events.length >= events.length);
  await nats.close();

  expect(heard.events).toEqual(events);
  expect(heard.prompts.map(({ status }) => status)).toEqual(['pending', 'delivering', 'closed']);
  expect(heard.status.map(({ status }) => status)).toEqual(['starting', 'running', 'waiting', 'running', 'exited']);
  expect(heard.notices).toMatchObject([{ kind: 'pending_decision', promptId: prompt.id }]);
  expect([...subjects]).toContain(`belay.status.${runId}.v1%2E2%20%2A`);
});

it("publishes an agent's spend with its status", async () => {
  const nats = await stockClient();
  const statuses = [];
  nats.subscribe('belay.status.*.claude', { callback: (_, message) => void statuses.push(message.json()) });
  await nats.flush();
  const reply = { model: 'large', usage: { input_tokens: 1000, output_tokens: 100 } };
  // With telemetry of the user's own, Belay reads the transcript, which is all that the stand-in writes.
  await user.start(fakeClaude(user, [reply, reply]), [], { env: { ...user.env, OTEL_SERVICE_NAME: 'mine' } });
  const last = await until('the exit', () => statuses.find(({ status }) => status === 'exited'));
  await nats.close();

  expect(last.usage).toMatchObject({ inputTokens: 2000, outputTokens: 200, models: ['large'] });
});

it('lets a subscriber that stalls, through restarts of NATS and the projector, end up with exactly the journal', async () => {
  const config = user.config({ policies: { rules: [{ name: 'all', match: { questions: ['*'] }, action: 'allow' }] } });
  const script =
    'until [ -e go ]; do sleep 0.02; done; for i in $(seq 500); do read -r -p "Step $i? [y/N] " answer; echo $i > step; sleep 0.01; done';
  const runId = await user.script(script, config);
  const subscriber = spawn(process.execPath, [EXAMPLE, user.server.natsUrl, runId], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await new Promise((resolve) => subscriber.stdout.once('readable', resolve));
  const printed = text(subscriber.stdout);
  const step = (number) => until(`step ${number}`, () => Number(user.file('step')) >= number);

  user.write('go');
  await step(50);
  subscriber.kill('SIGSTOP');
  await step(150);
  await user.kill('nats');
  await step(250);
  subscriber.kill('SIGCONT');
  await user.kill('projector');

  const events = await user.ended(runId);
  expect(events.length).toBeGreaterThan(2000);
  expect(
    (await printed)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(events);
});
