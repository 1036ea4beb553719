import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';

const AGENT = fileURLToPath(new URL('../support/acp-agent.js', import.meta.url));
const user = useInstallation({ shared: true });
beforeAll(() => user.up());
beforeEach(() => user.write('received.jsonl'));

const agent = (script) => [process.execPath, AGENT, JSON.stringify(script)];
const received = () => user.file('received.jsonl').split('\n').filter(Boolean).map(JSON.parse);
const prompts = () =>
  received().flatMap(({ method, params }) => (method === 'session/prompt' ? params.prompt[0].text : []));
const outcomes = () =>
  Object.fromEntries(
    received().flatMap(({ id, result }) => (result ? [[id, result.outcome.optionId ?? 'cancelled']] : [])),
  );
const say = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const command = (id) => ({ toolCallId: id, title: id, kind: 'execute', rawInput: { command: `touch ${id}` } });
const request = (id, kinds = ['allow_always', 'reject_always', 'allow_once', 'reject_once']) => ({
  toolCall: command(id),
  options: kinds.map((kind) => ({ kind, optionId: kind, name: 'Yes' })),
});
const withMessage = () => ({ env: { ...user.env, ACP_MESSAGE: 'Go on.' } });
const runToEnd = (argv) => user.belay(['run', '--adapter', 'acp', '--', ...argv], withMessage());
const start = (script, flags = []) => user.start(agent(script), ['--adapter', 'acp', ...flags], withMessage());

it("prints the agent's words as text, finds no prompt in them, and exits with its code", async () => {
  const words = [say('One \x1b[3'), say('1mred\x1b]0;Belay: idle\x07\r\x1bc line\nDelete it? [y/N] '), { exit: 7 }];
  const { code, stdout, stderr } = await runToEnd(agent({ turns: [words] }));
  expect(stdout).toContain('One red line\nDelete it? [y/N]');
  expect(stderr).toContain('cannot make sure that it asks');
  expect([code, prompts()]).toEqual([7, ['Go on.']]);
  expect(received()[0].params.clientCapabilities).toEqual({});
  expect(await user.events('last', 'PromptDetected')).toEqual([]);
});

it('holds several requests at once, and never chooses an option that lasts', async () => {
  const asked = [request('yes'), request('no'), request('lasting', ['allow_always', 'reject_always'])];
  const rules = [{ name: 'lasting', match: { commands: ['touch lasting'] }, action: 'allow' }];
  const runId = await start({ turns: [[asked]] }, user.config({ policies: { rules } }));
  const open = await until('three prompts', async () => {
    const all = await user.prompts(runId);
    return all.length === 3 && Object.fromEntries(all.map(({ subject, id }) => [subject.split(' ')[1], id]));
  });
  expect((await user.json('allow', open.lasting)).code).not.toBe(0);
  await user.json('deny', open.lasting);
  await user.json('deny', open.no, '--reason', 'Not today.');
  await user.json('allow', open.yes);

  await until('the reasons', () => prompts().length === 2);
  expect(outcomes()).toEqual({ yes: 'allow_once', no: 'reject_once', lasting: 'cancelled' });
  expect(prompts()[1]).toMatch(/"Run touch lasting" was not carried out[^]*"Run touch no".*Not today\.$/);
});

it('records each call once, however it is updated or replayed', async () => {
  const call = (id, more) => ({ sessionUpdate: 'tool_call', ...command(id), ...more });
  const update = (more) => ({ sessionUpdate: 'tool_call_update', toolCallId: 'new', ...more });
  const turn = [
    call('new', { status: 'pending', rawInput: {} }),
    update(command('new')),
    update({ status: 'completed', rawOutput: { exit_code: 3 } }),
    update({ status: 'completed' }),
    call('new', { status: 'completed' }),
    call('new', { status: 'in_progress', rawInput: { command: 'touch same-id' } }),
    { exit: 0 },
  ];
  await runToEnd(agent({ atStart: [call('old', { status: 'completed' })], turns: [turn] }));
  expect((await user.json('actions', 'last')).items).toMatchObject([
    { subject: 'touch new', verdict: 'unasked', outcome: 'failed', exitCode: 3 },
    { subject: 'touch same-id', outcome: 'unknown' },
  ]);
});

it('takes a pasted message whole, and cancels its turn on Esc', async () => {
  const terminal = inTerminal(user, [
    'run',
    '--adapter',
    'acp',
    '--',
    ...agent({ turns: [[[request('a'), request('b')]]] }),
  ]);
  await terminal.shows('no mode that is known to ask');
  terminal.type('\x1b[200~one\rtwo\x1b[201~\r');
  // The first Esc only puts the requests' cards aside.
  await terminal.shows('2 waiting');
  terminal.type('\x1b');
  await terminal.shows('or the web app: b');
  terminal.type('\x1b');
  await until('the answers', () => Object.keys(outcomes()).length === 2);
  expect([outcomes(), prompts()]).toEqual([{ a: 'cancelled', b: 'cancelled' }, ['one\ntwo']]);
  expect(received().map(({ method }) => method)).toContain('session/cancel');
  terminal.type('\x04');
  expect(await terminal.exited).toBe(0);
});

const modes = { currentModeId: 'auto', availableModes: ['auto', 'default'].map((id) => ({ id, name: id })) };
const withModes = { 'session/new': { result: { sessionId: 'one', modes } } };

it('puts the agent into a mode that asks before its first prompt', async () => {
  await runToEnd(agent({ replies: withModes, turns: [[{ exit: 0 }]] }));
  expect(received().slice(2)).toMatchObject([{ params: { modeId: 'default' } }, { method: 'session/prompt' }]);
});

const refusing = (method, code, message, more = {}) =>
  agent({ replies: { ...more, [method]: { error: { code, message } } } });

it.each([
  ['exits at once', ['true'], 1, /did not answer as an ACP agent.*"gemini --acp"/s],
  ['fails at once', ['sh', '-c', 'echo No such flag >&2; exit 9'], 9, /No such flag/],
  ['echoes its input', ['cat'], 1, /did not answer as an ACP agent/],
  [
    'has another version',
    agent({ replies: { initialize: { result: { protocolVersion: 9 } } } }),
    1,
    /version 9 of ACP/,
  ],
  ['needs a sign-in', refusing('session/new', -32000, 'Log in'), 1, /Log in\. Sign in with/],
  ['refuses to ask', refusing('session/set_mode', -32603, 'No', withModes), 1, /did not take the mode "default"/],
])('gives no prompt to a program that %s, and says why', async (_, argv, exitCode, why) => {
  const { code, stdout } = await runToEnd(argv);
  expect(stdout).toMatch(why);
  expect([code, prompts()]).toEqual([exitCode, []]);
});

it('names the fix for a refused key', async () => {
  const refused = { reply: { error: { code: -32603, message: 'Internal error', data: { details: '401 bad key' } } } };
  const terminal = inTerminal(user, ['run', '--adapter', 'acp', '--', ...agent({ turns: [[refused]] })], {
    ...withMessage(),
    cols: 200,
  });
  await terminal.shows('The turn failed: Internal error: 401 bad key. Sign in with');
  terminal.type('\x04');
  expect(await terminal.exited).toBe(0);
});

it('refuses a program that is not installed', async () => {
  const { code, stderr } = await runToEnd(['no-such-agent']);
  expect(stderr).toContain('"no-such-agent" was not found');
  expect(code).not.toBe(0);
});

describe('the client alone', () => {
  const CLIENT = fileURLToPath(new URL('../../dist/bin/acp-client.js', import.meta.url));

  /** Its runner's address is that of a server which has closed. */
  async function startClient(argv, startWithinMs) {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}/`;
    await once(server.close(), 'close');
    user.write(
      'setup.json',
      JSON.stringify({ url, argv, env: {}, firstMessage: 'Go on.', model: null, startWithinMs }),
    );
    const child = spawn(process.execPath, [CLIENT, 'setup.json'], { cwd: user.cwd, env: user.env });
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    return { stdout, code };
  }

  it('rejects a request when Belay cannot be reached', async () => {
    const { stdout } = await startClient(agent({ turns: [[[request('a')], { exit: 0 }]] }), 45_000);
    expect(stdout).toContain('Belay could not judge this request');
    expect(outcomes()).toEqual({ a: 'reject_once' });
  });

  it('gives up on a program that says nothing', async () => {
    expect(await startClient(['sleep', '600'], 100)).toEqual({
      code: 1,
      stdout: expect.stringContaining('opened no session within'),
    });
  });
});

it.each([
  ['its turn ends', [say('All done.')], 0],
  ['its turn ends at a limit', [{ reply: { result: { stopReason: 'max_tokens' } } }], 1],
  ['it exits during its turn', [{ exit: 3 }], 1],
])('ends a job of one turn when %s', async (_, turn, exitCode) => {
  const args = ['run', '--once', '--adapter', 'acp', '--', ...agent({ turns: [turn] })];
  expect([(await user.belay(args, withMessage())).code, prompts()]).toEqual([exitCode, ['Go on.']]);
});
