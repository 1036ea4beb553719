import { VirtualClock } from '#terminal/recording/virtual-clock';
import { ConnectionGate, LINGER_MS, PROMPTS_MAX } from './connection-gate.js';

function setUp() {
  const [asked, abandoned, clock] = [[], [], new VirtualClock()];
  const calls = { asked: (held) => asked.push(held), abandoned: (held) => abandoned.push(held) };
  const gate = new ConnectionGate(calls, clock);
  const connect = (host, more = {}) =>
    gate.ask({ destination: { host, port: 443 }, signal: new AbortController().signal, ...more });
  const giveUpOn = (host) => {
    const waiting = new AbortController();
    void connect(host, { signal: waiting.signal });
    waiting.abort();
  };
  return { gate, asked, abandoned, clock, connect, giveUpOn };
}

it('asks once for many connections, and remembers either answer until it is told to forget', async () => {
  const { gate, asked, connect } = setUp();
  const early = [connect('a.test'), connect('a.test'), connect('b.test')];
  await asked[0].reply('allow', 1000);
  await asked[1].reply('deny', 1000, 'No.');
  const [yes, no] = [{ allowed: true }, { allowed: false, message: 'No.' }];
  expect(await Promise.all([...early, connect('a.test'), connect('b.test')])).toEqual([yes, yes, no, yes, no]);
  expect(asked).toHaveLength(2);
  gate.forget();
  void connect('a.test');
  expect(asked).toHaveLength(3);
});

it('keeps a prompt for a while after its last connection has gone', async () => {
  const { asked, abandoned, clock, connect, giveUpOn } = setUp();
  for (const host of ['answered.test', 'retried.test', 'left.test']) giveUpOn(host);
  clock.advanceTo(LINGER_MS - 1);
  await asked[0].reply('allow', 1000);
  void connect('retried.test');
  clock.advanceTo(3 * LINGER_MS);
  expect([asked.length, abandoned]).toEqual([3, [asked[2]]]);
  expect(await connect('answered.test')).toEqual({ allowed: true });
});

it("leaves the agent's own calls to the policy, and a host of its start only until it has acted", async () => {
  const { gate, asked, connect } = setUp();
  const atStart = connect('shared.test', { ownCall: 'at_start' });
  asked[0].unanswered();
  expect((await atStart).allowed).toBe(false);
  gate.acted();
  void connect('shared.test', { ownCall: 'at_start' });
  void connect('telemetry.test', { ownCall: 'always' });
  expect(asked.map(({ unanswered }) => unanswered !== undefined)).toEqual([true, false, true]);
});

it('refuses at once past its limit of prompts, and refuses all that wait when the process ends', async () => {
  const { gate, asked, connect } = setUp();
  const waiting = Array.from({ length: PROMPTS_MAX }, (_, at) => connect(`host-${at}.test`));
  expect((await connect('more.test')).message).toContain('waiting for an answer');
  gate.end();
  expect((await Promise.all([...waiting, connect('late.test')])).filter(({ allowed }) => allowed)).toEqual([]);
  expect(asked).toHaveLength(PROMPTS_MAX);
});
