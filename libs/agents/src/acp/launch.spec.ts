import { until } from '../../../../test/support/belay.js';
import { clock, gate, prepare, readJson, root, write } from '../../test/launch.js';
import { speaksAcp } from './command.js';

async function launch(argv, env = {}, more = {}) {
  write(`bin/${argv[0]}`, '');
  const launched = await prepare('acp', argv, env, more);
  return { ...launched, setup: readJson(launched.argv.at(-1)) };
}

/** Reports to a launch as the client would for this agent. */
async function clientOf(agent) {
  const { setup } = await launch(['agent']);
  const post = async (report) =>
    (await fetch(setup.url, { method: 'POST', body: JSON.stringify({ agent, ...report }) })).json();
  return {
    update: (call) => post({ type: 'call', isNew: call.status === 'pending', call: { toolCallId: 'a', ...call } }),
    request: (call) =>
      post({ type: 'request', mayAllow: true, call: { toolCallId: 'a', ...call } }).catch(() => undefined),
  };
}
const asked = () => until('a request', () => gate.asked[0]);

it.each([
  ['gemini -m pro --acp', true],
  ['/opt/bin/qwen --experimental-acp', true],
  ['kilo acp', true],
  ['@agentclientprotocol/codex-acp@2.13.0', true],
  ['opencode run acp', false],
  ['opencode acp --help', false],
  ['gemini acp', false],
  ['git acp', false],
])('knows whether "%s" speaks ACP', (command, speaks) => expect(speaksAcp(command.split(' '))).toBe(speaks));

it("keeps a task's prompt off the command line, and Node's options from the client", async () => {
  const task = { prompt: '/do it', model: 'best', grants: [] };
  const { argv, env, setup } = await launch(['codex-acp'], { NODE_OPTIONS: '--inspect' }, { task });
  expect(argv).toHaveLength(3);
  expect([env.NODE_OPTIONS, env.INITIAL_AGENT_MODE]).toEqual([undefined, 'read-only']);
  expect(setup).toMatchObject({
    firstMessage: 'Your task:\n/do it',
    model: 'best',
    env: { NODE_OPTIONS: '--inspect' },
  });
});

it("turns Kilo's allows into asks, and keeps its denies", async () => {
  write('.config/kilo/kilo.json', { permission: { bash: { '*': 'allow', 'rm *': 'deny' }, webfetch: 'deny' } });
  expect(JSON.parse((await launch(['kilo', 'acp'])).env.KILO_PERMISSION)).toEqual({
    'bash*': { '*': 'ask', 'rm *': 'deny' },
    'edit*': { '*': 'ask' },
    'webfetch*': { '*': 'deny' },
  });
});

it('warns of a config under which OpenCode does not ask', async () => {
  write('opencode.json', { permission: { bash: 'allow' } });
  expect((await launch(['opencode', 'acp'])).warnings[0]).toContain('a config that allows bash');
});

const gemini = (text) => ({
  kind: 'execute',
  title: 'ls',
  content: [{ type: 'content', content: { type: 'text', text } }],
});
const locations = [{ path: '/a' }];

it.each([
  [
    'any',
    { kind: 'execute', title: 'List', rawInput: { command: ['sh', '-c', 'ls a'] } },
    { subject: "sh -c 'ls a'", exact: true },
  ],
  ['any', { kind: 'execute', rawInput: { command: 'ls', cwd: '/else' } }, { directory: '/else', exact: false }],
  ['any', gemini('[current working directory /a]'), { kind: 'command', subject: 'ls', exact: false }],
  ['gemini-cli', gemini('[current working directory /a] (List)'), { subject: 'ls', exact: true }],
  ['gemini-cli', gemini('[in src] (List)'), { directory: 'src', exact: true }],
  ['gemini-cli', gemini('[in src] (/../..] (List)'), { exact: false }],
  ['gemini-cli', { kind: 'execute', title: 'ls [in src]' }, { exact: false }],
  [
    'any',
    { kind: 'edit', content: [{ type: 'diff', path: '/b' }], locations },
    { kind: 'write', subject: '/b\n/a', exact: true },
  ],
  ['any', { kind: 'edit', title: 'Edit a' }, { subject: null, exact: false }],
  ['any', { kind: 'move', locations }, { kind: 'edit', exact: false }],
  ['any', { kind: 'search', locations }, { kind: 'read', exact: false }],
  ['any', { kind: 'other', title: 'tool', rawInput: { command: 'ls' } }, { kind: 'other', exact: false }],
  [
    'any',
    { name: 'mcp__db__drop', rawInput: { a: 1 } },
    { kind: 'mcp', exact: true, toolCall: { arguments: { a: 1 } } },
  ],
])('reads the request of %s agent %j', async (agent, call, question) => {
  void (await clientOf(agent)).request(call);
  expect(await asked()).toMatchObject({ callId: 'a', question });
  expect(gate.calls).toMatchObject([{ id: 'a', hold: null }]);
});

describe('a request of OpenCode that comes before the arguments of its call', () => {
  let client;
  beforeEach(async () => {
    client = await clientOf('OpenCode');
    await client.update({ kind: 'execute', status: 'pending', rawInput: { cwd: root } });
    const after = clock.after.bind(clock);
    await new Promise((resolve) => {
      clock.after = (...args) => (resolve(), after(...args));
      void client.request({ kind: 'execute', status: 'pending', rawInput: { command: 'ls' } });
    });
  });

  it('waits for its folder', async () => {
    await client.update({ status: 'in_progress', rawInput: { command: 'ls', workdir: 'src' } });
    expect((await asked()).question).toMatchObject({ subject: 'ls', directory: 'src', exact: true });
  });

  it('is not exact if they never come', async () => {
    clock.advanceTo(clock.now() + 2000);
    expect((await asked()).question).toMatchObject({ subject: 'ls', exact: false });
  });
});

it('withdraws the request of a call that the agent gives up', async () => {
  const client = await clientOf('any');
  const ruling = client.request({ kind: 'execute', rawInput: { command: 'ls' } });
  const request = await asked();
  await client.update({ status: 'failed' });
  expect(await ruling).toEqual({});
  expect(gate.abandoned).toContain(request);
  expect(new Set(gate.ended.map(({ outcome }) => outcome))).toEqual(new Set(['not_run']));
});
