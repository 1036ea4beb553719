import { connect } from '@nats-io/transport-node';
import { until, useInstallation } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';

const user = useInstallation({ shared: true });
const heard = [];
let runId, config, whileLive;

const subjects = async (...args) => (await user.json('actions', ...args)).items.map(({ subject }) => subject);
const metrics = async () =>
  (
    await fetch(new URL('/metrics', user.server.url), { headers: { authorization: `Bearer ${user.server.token}` } })
  ).text();

beforeAll(async () => {
  config = user.config({ policies: { rules: RULES } });
  await user.up(['--split', ...config]);
  const { host, username, password } = new URL(user.server.natsUrl);
  const nats = await connect({ servers: host, user: username, pass: password });
  nats.subscribe('belay.actions.>', { callback: (_, message) => void heard.push([message.subject, message.json()]) });
  await nats.flush();

  runId = await user.start(fakeClaude(user, ['true', 'ls nothing', 'rm x', 'touch a']), config);
  const { id } = await user.prompt(runId);
  whileLive = { page: await user.api(`/api/runs/${runId}/actions`), status: (await user.belay(['status'])).stdout };
  await until('the waiting call', () => heard.at(-1)?.[1].rule === 'careful');
  whileLive.metrics = await metrics();
  await user.kill('projector');
  await until('the new projector to lead', async () => (await metrics()).includes('belay_events_pending 1'));
  await user.json('deny', id, '--reason', 'Not now.');
  await user.ended(runId);
  await until('the last change', () => heard.at(-1)[1].words !== null && heard.at(-1)[1].outcome !== null);
  await nats.close();
}, 180_000);

it('lists each call once, from the journal, an export and a server alike', async () => {
  const { items } = await user.json('actions', runId);
  expect(items).toMatchObject([
    { subject: 'true', verdict: 'allowed', by: 'policy', rule: 'checks', exitCode: 0 },
    { subject: 'ls nothing', verdict: 'unasked', by: null, rule: null, exitCode: 2 },
    { subject: 'rm x', verdict: 'denied', by: 'policy', rule: 'no-removal', outcome: 'not_run' },
    { subject: 'touch a', verdict: 'denied', by: 'owner', rule: 'careful', words: 'Not now.', exitCode: null },
  ]);
  await user.belay(['export', runId, '--out', 'run.jsonl']);
  expect((await user.json('actions', 'run.jsonl')).items).toEqual(items);
  const env = { ...user.env, BELAY_TOKEN: user.server.token };
  expect((await user.belay(['actions', 'last', '--json', '--url', user.server.url], { env })).items).toEqual(items);
  expect((await user.belay(['actions', runId])).stdout).toMatch(/allowed +policy +checks +Exit code 0 +command +true/);
});

it.each([
  ['--match NOTH', ['ls nothing']],
  ['--by owner', ['touch a']],
  ['--by policy --limit 1', ['rm x']],
  ['--kind read', []],
  ['--since yesterday --limit 2', ['rm x', 'touch a']],
  ['--until 24h', []],
])('takes %s', async (flags, expected) => {
  expect(await subjects(runId, ...flags.split(' '))).toEqual(expected);
});

it.each([
  ['--file /', 'must name a file'],
  ['--verdict fine', 'Allowed choices'],
  ['last --since soon', 'It must be a date'],
  ['last --since 1h --until 2h', 'must be before'],
])('refuses %j', async (args, message) => {
  const { code, stderr } = await user.belay(['actions', ...args.split(' ').filter(Boolean)]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

it('publishes each change, so that the last of each is right through a restart of the projector', async () => {
  expect(new Set(heard.map(([subject]) => subject))).toEqual(new Set([`belay.actions.${runId}.claude`]));
  const order = heard.map(([, { lastSeq }]) => lastSeq);
  expect(order).toEqual([...new Set(order)].sort((one, other) => one - other));
  const latest = new Map(heard.map(([, view]) => [view.actionId, view]));
  expect([...latest.values()]).toEqual((await user.json('actions', runId)).items);
});

it('serves what has changed since an earlier page', async () => {
  const { actions, next } = whileLive.page;
  expect(actions.map(({ verdict }) => verdict)).toEqual(['allowed', 'unasked', 'denied', 'waiting']);
  const later = await user.api(`/api/runs/${runId}/actions?from=${next}`);
  expect(later).toMatchObject({ actions: [{ subject: 'touch a', verdict: 'denied' }], more: false });
  expect(await user.api(`/api/runs/${runId}/actions?from=${later.next}`)).toEqual({ ...later, actions: [] });
  expect((await user.api('/api/runs/nothing/actions')).error.code).toBe('run_unknown');
});

it('counts them, and shows the coverage', () => {
  for (const [gate, count] of Object.entries({ allowed: 1, unasked: 1, held: 2 }))
    expect(whileLive.metrics).toMatch(new RegExp(`^belay_actions_total\\{.*gate="${gate}"\\} ${count}$`, 'm'));
  expect(whileLive.metrics).toMatch(/^belay_actions_ended_total\{.*outcome="failed"\} 1$/m);
  expect(whileLive.status).toMatch(/COVERAGE[^]*all actions/);
});

it('tells each as a short story in the timeline', async () => {
  const lines = (await user.belay(['replay', runId])).stdout.split('\n').map((line) => line.slice(20));
  expect(lines.slice(3, 14).map((line) => line.replace(/ after .*/, ''))).toEqual([
    'Each tool call is judged and journaled before it runs.',
    'Calls Bash, allowed by rule "checks": true',
    'Exit code 0 (Run true)',
    'Calls Bash, left to the agent: ls nothing',
    'Exit code 2 (Run ls nothing)',
    'Calls Bash, and is held: rm x',
    'Denied by rule "no-removal"',
    'Not run (Run rm x)',
    'Calls Bash, and is held: touch a',
    'Waits for a person. Rule "careful" says to ask.',
    'Denied by owner',
  ]);
});

it('leaves a trace of an unasked call in a sound audit trail, and in the events', async () => {
  const { items } = await user.json('audit', '--run', runId, '--kind', 'policy_evaluated');
  expect(items.map(({ subject, reason }) => [subject, reason])).toEqual([
    ['true', 'rule_match'],
    ['ls nothing', 'call_unasked'],
    ['rm x', 'rule_match'],
    ['touch a', 'rule_match'],
  ]);
  user.write('audit.jsonl', (await user.json('audit', '--limit', '0')).stdout);
  expect((await user.belay(['audit', 'verify', 'audit.jsonl'])).code).toBe(0);
  expect((await user.belay(['events', runId])).stdout).toMatch(/unasked, Bash: ls nothing\n.*exit code 2/);
});

it("counts them in a job's summary, which warns of an agent with no gate", async () => {
  await user.belay(['run', '--summary', 'summary.md', ...config, '--', ...fakeClaude(user, ['true', 'ls'])]);
  expect(user.file('summary.md')).toContain('Tool calls: 1 allowed, 1 unasked.');
  await user.belay(['run', '--summary', 'bare.md', ...config, '--', ...fakeClaude(user, []), '--bare']);
  expect(user.file('bare.md')).toContain('**Only prompts that show on the screen are judged.**');
});
