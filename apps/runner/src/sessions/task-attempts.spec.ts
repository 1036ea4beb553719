import { Notes } from '#platform/notes';
import { Life, Time } from '../../../../test/simulation/time.js';
import { question } from '#terminal';
import { spent } from '../../../../libs/domain/test/usage.js';
import { AgentSession } from './agent-session.js';

const STALL_MS = 30_000;
const PREPARES_MS = 40_000;

/** A command task on a fake clock, which takes longer to prepare than it may be silent. */
function commandTask({ gate = undefined, changes = '' } = {}) {
  const time = new Time();
  const clock = new Life(time);
  const task = { facts: [], listeners: [], kept: [] };
  const spec = {
    argv: ['x'],
    env: {},
    secrets: [],
    adapter: 'generic',
    size: { cols: 80, rows: 24 },
    recordingBytesMax: 0,
  };
  const run = {
    id: 'run',
    notes: Notes.NONE,
    ledger: { noteProcess() {} },
    nextPromptId: () => 'run-1',
    report: (fact) => task.facts.push(fact),
  };
  const ports = {
    clock,
    entropy: { token: () => 'token' },
    resolvePaths: () => ({ cwd: '/', paths: {} }),
    workspaces: {
      writeBriefing: (_run, _of, given) => new Promise((resolve) => clock.after(PREPARES_MS, () => resolve(given))),
      changedFiles: async () => changes,
      saveOutput: async (_run, _task, text) => void task.kept.push(text),
    },
    spawn: async (_, listener) => {
      task.listeners.push(listener);
      return { pid: 1, warnings: [], gate, screenText: () => '', stop: async () => true, dispose() {} };
    },
  };
  const agent = new AgentSession('a', { ...spec, task: { prompt: null, stallMs: STALL_MS } }, false, run, ports);
  const wait = async (ms) => {
    await new Promise(setImmediate);
    for (const until = time.now + ms; await time.step(until););
    return task.facts.some(({ type }) => type === 'Silent');
  };
  const launch = (number) => Promise.all([agent.launch(number, []), wait(PREPARES_MS)]);
  const print = (text) => task.listeners.at(-1).output(Buffer.from(text));
  const exit = () => task.listeners.at(-1).exited({ exitCode: 0, signal: null });
  return { ...task, agent, wait, launch, print, exit };
}

it('a task that never prints is found silent, counting from its launch and not from its preparation', async () => {
  const { launch, wait } = commandTask();
  await launch(1);
  expect([await wait(STALL_MS - 1), await wait(1)]).toEqual([false, true]);
});

it('the stall limit measures silence and not duration, so any output resets it', async () => {
  const { launch, wait, print } = commandTask();
  await launch(1);
  for (let times = 0; times < 10; times++) {
    expect(await wait(STALL_MS - 1)).toBe(false);
    print('.');
  }
  expect(await wait(STALL_MS)).toBe(true);
});

it('orders that come again start no second process for an attempt, and keep its output once', async () => {
  const { agent, launch, print, exit, listeners, kept } = commandTask();
  await Promise.all([launch(1), agent.launch(1, [])]);
  print('done');
  exit();
  await launch(1);
  await Promise.all([agent.task.keepOutput(1, true), agent.task.keepOutput(1, true)]);
  expect([listeners.length, kept]).toEqual([1, ['done\n']]);
});

it("a spinner that was erased, as npm's is, is no part of a task's output", async () => {
  const { agent, launch, print, exit, kept } = commandTask();
  await launch(1);
  print('⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0K\r\nadded 1 package\x1b[K\r\n⠹\r\x1b[Kdone\r\n⠹\x1b[1G\x1b[0K');
  exit();
  await agent.task.keepOutput(1, true);
  expect(kept).toEqual(['\nadded 1 package\ndone\n']);
});

it('a retry that was stopped before it started passes on nothing of the attempt that failed', async () => {
  const { agent, launch, print, exit, kept } = commandTask();
  await launch(1);
  print('stuck');
  exit();
  await agent.stop(2);
  await agent.task.keepOutput(2, false);
  expect(kept).toEqual(['']);
});

it('a task that was cancelled before it said anything passes on the files that it changed', async () => {
  const { agent, launch, exit, kept } = commandTask({ changes: ' M src/sum.js' });
  await launch(1);
  exit();
  await agent.task.keepOutput(1, false);
  expect(kept).toEqual([expect.stringContaining(' M src/sum.js')]);
});

describe('the stall limit of an agent whose hooks work', () => {
  const call = (kind) => ({ id: '1', tool: 'Tool', subagent: false, hold: null, question: question(kind, 'Call') });
  async function working() {
    const task = commandTask({ gate: 'launch' });
    await task.launch(1);
    task.listeners[0].calls.gateProved();
    await task.wait(STALL_MS - 1);
    return { ...task, listener: task.listeners[0] };
  }

  it('is not reset by a spinner', async () => {
    const { print, wait } = await working();
    print('⠋');
    expect(await wait(1)).toBe(true);
  });

  it.each([
    ['usage', ({ usage }) => usage.spent([{ id: '1', ...spent(1) }])],
    ['a call that starts a sub-agent', ({ calls }) => calls.called(call('other'))],
  ])('is reset by %s', async (_, act) => {
    const { listener, wait } = await working();
    act(listener);
    expect([await wait(STALL_MS - 1), await wait(1)]).toEqual([false, true]);
  });

  it('is not reset by a request that fails, which is then named as the cause until there is progress', async () => {
    const { listener, wait, facts } = await working();
    const error = { class: 'transient', code: '429' };
    listener.usage.requestFailed(error);
    await wait(1);
    expect(facts.at(-1)).toMatchObject({ type: 'Silent', error });
    listener.usage.spent([{ id: '1', ...spent(1) }]);
    await wait(STALL_MS);
    expect(facts.at(-1)).toEqual({ type: 'Silent', agentId: 'a', process: 1 });
  });

  it('waits for a running command', async () => {
    const { listener, wait } = await working();
    listener.calls.called(call('command'));
    expect(await wait(3 * STALL_MS)).toBe(false);
    listener.calls.callEnded('1', { outcome: 'succeeded', exitCode: 0 });
    expect([await wait(STALL_MS - 1), await wait(1)]).toEqual([false, true]);
  });
});
