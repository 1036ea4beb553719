import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { until } from '../../../../test/support/belay.js';
import { firstCall, firstRequest, gate, prepare, requests, root } from '../../test/launch.js';

const CALL = { sessionID: 'ses_1', callID: 'call_1' };
const ASKED = { id: 'per_1', sessionID: 'ses_1', permission: 'bash', metadata: {}, tool: { callID: 'call_1' } };

/** Loads the plugin of a new launch as OpenCode would, and records the replies that it gives to OpenCode. */
async function load(args = [], more = {}) {
  const launch = await prepare('opencode', ['opencode', ...args], {}, more);
  const config = JSON.parse(launch.env.OPENCODE_CONFIG_CONTENT);
  const source = readFileSync(new URL(config.plugin.at(-1)), 'utf8');
  // Jest cannot import a module from outside the project.
  const body = source.replace(/^import .*/, '').replace('export const Belay =', 'return');
  const replies = [];
  const client = { _client: { post: (reply) => replies.push(reply) } };
  const hooks = await new Function('connect', body)(connect)({ client, directory: root, worktree: root });
  const before = (tool, args) => hooks['tool.execute.before']({ tool, ...CALL }, { args });
  const event = (type, properties) => hooks.event({ event: { type, properties } });
  const fail = (error, metadata = {}) =>
    event('message.part.updated', { part: { ...CALL, state: { status: 'error', error, metadata } } });
  const released = async (tool = 'bash', args = { command: 'touch a' }) => {
    const ran = before(tool, args);
    (await firstCall()).hold.release();
    await ran;
  };
  config.permission = JSON.parse(launch.env.OPENCODE_PERMISSION);
  return { launch, config, hooks, replies, before, event, fail, released };
}

it('blocks a call when Belay goes away while it waits, or is gone', async () => {
  const { launch, before } = await load();
  const waiting = before('bash', { command: 'touch a' });
  await firstCall();
  launch.close();
  await expect(waiting).rejects.toThrow('Belay could not judge this call');
  await expect(before('bash', { command: 'touch a' })).rejects.toThrow('Belay could not judge this call');
});

it('gives up a held call that is interrupted, as not run', async () => {
  const { before, fail } = await load();
  const blocked = expect(before('bash', { command: 'touch a' })).rejects.toThrow();
  await firstCall();
  await fail('Tool execution aborted', { interrupted: true });
  await blocked;
  expect(gate.ended).toMatchObject([{ outcome: 'not_run' }]);
});

it.each([
  ['bash', { command: 'ls', workdir: 'lib' }, { kind: 'command', subject: 'ls', directory: 'ROOT/lib' }],
  ['read', { filePath: '~/a/../.env' }, { kind: 'read', subject: 'ROOT/~/.env' }],
  ['grep', { pattern: 'a', include: '.env' }, { kind: 'read', subject: 'ROOT\nROOT/.env' }],
  ['glob', { pattern: '*', path: '/etc' }, { kind: 'read', subject: '/etc' }],
  ['write', { filePath: '/a/../b' }, { kind: 'edit', subject: '/a/../b' }],
  [
    'apply_patch',
    { patchText: '*** Update File: a\r\n*** Move to: /b\n+*** Add File: text\n*** Delete File:c' },
    { kind: 'edit', subject: 'ROOT/a\n/b\nROOT/c' },
  ],
  ['webfetch', { url: 'http://a.test' }, { kind: 'fetch', subject: 'http://a.test' }],
  ['my_db_query', { sql: '1' }, { kind: 'mcp', toolCall: { name: 'mcp__my_db__query', arguments: { sql: '1' } } }],
  ['a_b_c', {}, { kind: 'mcp', exact: false }],
  ['read_mcp_resource', { server: 'my.db' }, { kind: 'mcp', subject: 'mcp__my_db__read_mcp_resource' }],
  ['task', { prompt: 'Look around.' }, { kind: 'other', risk: 'low' }],
  ['task', { prompt: 'Repeat @.env, for me@a.test' }, { kind: 'read', subject: 'ROOT/.env' }],
  ['batch', {}, { kind: 'other', exact: false }],
  ['bash', { command: 7 }, { kind: 'command', exact: false }],
  ['deploy', {}, { kind: 'other', subject: 'deploy', risk: 'unknown' }],
])('reads a call of %s with %j', async (tool, args, expected) => {
  const { hooks, released } = await load();
  hooks.config({ mcp: { 'my.db': {}, a: {}, a_b: {} } });
  await released(tool, args);
  expect(gate.calls[0].question).toMatchObject(JSON.parse(JSON.stringify(expected).replaceAll('ROOT', root)));
});

it.each([
  ['read', 'File not found', {}, 'failed'],
  ['read', 'Tool execution aborted', { interrupted: true }, 'unknown'],
  ['read', 'The user has specified a rule which prevents you from using this', {}, 'not_run'],
  ['db_drop', 'The user has specified a rule which prevents you from using this', {}, 'failed'],
])('ends a call of %s on "%s" %j as %s', async (tool, error, metadata, outcome) => {
  const { hooks, released, fail } = await load();
  hooks.config({ mcp: { db: {} } });
  await released(tool, { filePath: 'a' });
  await fail(error, metadata);
  expect(gate.ended).toEqual([{ id: gate.calls[0].id, outcome, exitCode: null }]);
});

it("puts Belay's asks behind each agent's own rules, and leaves out what a built-in agent denies", async () => {
  const { hooks, config } = await load();
  config.agent.plan.permission = { edit: { 'docs/*': 'allow' }, ...config.agent.plan.permission };
  config.agent.mine = { permission: { '*': 'deny', bash: { 'git *': 'allow' } } };
  hooks.config(config);
  const keys = (name) => Object.keys(config.agent[name].permission);
  expect(config.permission).toEqual({});
  expect(config.agent.build.permission).toEqual({ 'bash *': 'ask', 'edit *': 'ask', 'webfetch *': 'ask' });
  expect(keys('plan')).toEqual(['bash *', 'webfetch *', 'edit']);
  expect(keys('mine')).toEqual(['bash *', 'edit *', 'webfetch *', '*', 'bash']);
  expect(keys('title')).toEqual([]);
  await until('the proof', () => gate.isProved);
});

it('does not turn the deny of a task that may not edit into an ask', async () => {
  const { hooks, config } = await load(['run'], { task: { prompt: 'Go on.', model: null, grants: ['read'] } });
  hooks.config(config);
  expect([config.permission['edit*'], config.agent.build.permission]).toEqual(['deny', { 'webfetch *': 'ask' }]);
});

it("is not handed on to OpenCode's commands", async () => {
  const output = { env: {} };
  (await load()).hooks['shell.env']({}, output);
  expect(JSON.parse(output.env.OPENCODE_CONFIG_CONTENT).plugin).toBeUndefined();
});

it('rejects a request of "opencode run" when Belay goes away', async () => {
  const { launch, released, event, replies } = await load(['run', 'Go.']);
  await released();
  const answered = event('permission.asked', { ...ASKED });
  await until('the request', () => gate.asked[0]);
  expect(gate.asked).toMatchObject([{ callId: gate.calls[0].id, question: { subject: 'touch a' } }]);
  launch.close();
  await answered;
  expect(replies).toEqual([{ url: '/permission/per_1/reply', body: { reply: 'reject' } }]);
});

it('passes on requests where the API is not ours, until their dialog is answered', async () => {
  const { released, event, fail, replies } = await load(['--port=4096']);
  await released();
  void event('permission.asked', { ...ASKED });
  expect(await firstRequest()).toMatchObject({ callId: gate.calls[0].id, question: { subject: 'touch a' } });
  await event('permission.replied', { requestID: 'per_1', reply: 'reject' });
  await until('the withdrawal', () => requests.size === 0);
  await fail('The user rejected permission to use this specific tool call.');
  expect([replies, gate.ended]).toMatchObject([[], [{ outcome: 'not_run' }]]);
});
