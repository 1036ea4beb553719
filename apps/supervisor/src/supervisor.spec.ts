import { jest } from '@jest/globals';
import { systemClock, systemEntropy } from '#platform/system';
import { Refusal } from '#domain/refusals';
import { ASK_EVERYTHING } from '#domain/policy/policy';
import { MemoryJournal } from '../../../libs/journal/test/memory-journal.js';
import { Supervisor } from './supervisor.js';

// Faults that the simulation found, each pinned without its seed, since any change to the schedule moves the seeds.

const actor = { name: 'ann', role: 'operator', connection: 'ann' };
const hosting = { id: 'hosting', ledger: { id: 'ledger', boot: 'boot' } };
const agent = { agentId: 'a', name: 'a', adapter: 'generic', command: 'a', cwd: '/' };
let journal, hosted, runId, runner;

function fakeRunner() {
  return {
    prepare: async (order) => ((runId = order.runId), { hosting, agents: [agent] }),
    census: async () => (hosted ? [{ runId, hosting: hosting.id, epoch: 0, outageAt: null, unclaimedMs: 0 }] : []),
    launch: async () => undefined,
    stop: async () => true,
    release: async () => undefined,
    evict: jest.fn(async () => undefined),
    lastSeen: async () => ({}),
  };
}

function supervisorOn(ports = {}) {
  const quiet = {
    log: { ...console, info() {}, debug() {} },
    seal: (body) => body,
    notifyAppended() {},
    notifyOutages() {},
  };
  return new Supervisor({
    clock: systemClock,
    entropy: systemEntropy,
    journal,
    runners: { serves: () => true, present: () => ['main'], client: () => runner },
    ...quiet,
    ...ports,
  });
}

const report = (supervisor, epoch, first, fact) =>
  supervisor.facts({
    runId,
    hosting: hosting.id,
    epoch,
    first,
    facts: [{ agentId: 'a', pid: 1, warnings: [], ...fact }],
  });
const command = (supervisor, type) =>
  void supervisor
    .command({ runId, command: { type, actor, agentId: 'a' }, expiresAt: Infinity })
    .catch(() => undefined);
const types = async () => (await journal.read(runId, 1, 100)).map(({ body }) => JSON.parse(body).type);

async function startRun() {
  const supervisor = supervisorOn();
  await supervisor.start();
  const policies = { policy: ASK_EVERYTHING, tightened: [] };
  const starting = supervisor.startRun({
    actor,
    runnerId: 'main',
    plan: { agents: [agent], hooks: [] },
    policies,
    expiresAt: Infinity,
  });
  await jest.advanceTimersByTimeAsync(0);
  await report(supervisor, 1, 1, { type: 'Started', process: 1 });
  await starting;
  return supervisor;
}

beforeEach(() => {
  jest.useFakeTimers();
  [journal, hosted, runner] = [new MemoryJournal(), true, fakeRunner()];
});
afterEach(() => jest.useRealTimers());

it('does not acknowledge, and so lose, a fact that means nothing to its outdated state', async () => {
  const outdated = await startRun();
  const newer = supervisorOn();
  command(newer, 'Restart');
  await jest.advanceTimersByTimeAsync(0);
  await report(newer, 2, 2, { type: 'Exited', process: 1, exitCode: 0, signal: null });

  await expect(report(outdated, 2, 3, { type: 'Started', process: 2 })).rejects.toMatchObject({
    code: 'supervisor_unavailable',
  });
  await report(outdated, 2, 3, { type: 'Started', process: 2 });
  expect((await types()).slice(-2)).toEqual(['EpochTaken', 'ProcessStarted']);
});

it('forgets a run without a runner once another supervisor has ended it', async () => {
  const first = await startRun();
  hosted = false;
  await jest.advanceTimersByTimeAsync(1000);
  expect(first.registry.all).toHaveLength(1);
  command(supervisorOn(), 'End');
  await jest.advanceTimersByTimeAsync(1000);
  expect([(await types()).at(-1), first.registry.all]).toEqual(['RunEnded', []]);
});

it("leaves a run on its runner for as long as another supervisor's first append may take", async () => {
  const began = Date.now();
  const runner = {
    census: async () => [{ runId: 'new', hosting: 'h', epoch: 0, outageAt: null, unclaimedMs: Date.now() - began }],
    release: jest.fn(async () => undefined),
  };
  const runners = { serves: () => true, present: () => ['main'], client: () => runner };
  await supervisorOn({ runners, lease: { acquire: async () => false } }).start();
  await jest.advanceTimersByTimeAsync(31_000);
  expect(runner.release).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(6000);
  expect(runner.release).toHaveBeenCalledWith({ runId: 'new' });
});

it('goes on telling its outages while the journal does not answer', async () => {
  const notifyOutages = jest.fn();
  await supervisorOn({ notifyOutages }).start();
  journal.openStreams = () => new Promise(() => undefined);
  await jest.advanceTimersByTimeAsync(5000);
  expect(notifyOutages).toHaveBeenCalledTimes(6);
});

const silent = () => Promise.reject(new Refusal('runner_unavailable'));
const entry = (more) => [{ runId, hosting: hosting.id, epoch: 1, outageAt: null, unclaimedMs: 0, ...more }];

describe('a journal that has lost its last event', () => {
  /** Resolves to the head that the runner was told. */
  async function cut() {
    const supervisor = await startRun();
    const { head } = await report(supervisor, 1, 2, { type: 'ActivityChanged', process: 1, activity: 'idle' });
    await supervisor.drain();
    journal.streams.get(runId).events.pop();
    return head;
  }

  it('ends its run, and has the agents stopped that are further on', async () => {
    const head = await cut();
    runner.census = async () => entry({ head });
    await supervisorOn().start();
    expect((await types()).slice(head.seq - 1)).toEqual(expect.arrayContaining(['EventsLost', 'RunEnded']));
    expect(runner.evict).toHaveBeenCalledWith({ runId });
  });

  it.each([
    ['a fact', (supervisor) => expect(report(supervisor, 1, 3, { type: 'Silent', process: 1 })).rejects.toThrow()],
    ['a census', () => jest.advanceTimersByTimeAsync(1000)],
  ])('is noticed at %s, though a takeover has filled the gap while the runner was silent', async (_, contact) => {
    const head = await cut();
    const claims = [];
    runner.census = (request) => (claims.push(...request.claims), silent());
    const supervisor = supervisorOn();
    await supervisor.start();
    expect(await types()).toHaveLength(head.seq);
    expect(claims.map((claim) => claim.head)).toEqual([undefined]);
    runner.census = async () => entry({ head });
    await contact(supervisor);
    expect((await types()).slice(head.seq)).toEqual(expect.arrayContaining(['EventsLost', 'RunEnded']));
  });
});

it('tells of a hosted run that the journal lacks altogether, and leaves its agents alive', async () => {
  await (await startRun()).drain();
  journal = new MemoryJournal();
  runner.census = async () => entry({ unclaimedMs: 20_000 });
  const [notifyOutages, error] = [jest.fn(), jest.fn()];
  await supervisorOn({ notifyOutages, log: { error } }).start();
  await jest.advanceTimersByTimeAsync(3000);
  expect(notifyOutages).toHaveBeenLastCalledWith([runId]);
  expect([error.mock.calls.length, runner.evict.mock.calls.length]).toEqual([1, 0]);
});

it.each([
  ['ends a run as usual if its runner answers', () => undefined, 'StopRequested'],
  ['gives up a runner that does not answer', () => (runner.census = silent), 'RunEnded'],
])('when told to abandon it, %s', async (_, prepare, lastType) => {
  const supervisor = await startRun();
  prepare();
  command(supervisor, 'Abandon');
  await jest.advanceTimersByTimeAsync(0);
  expect((await types()).at(-1)).toBe(lastType);
});

it('fails a launch whose order the runner will never understand', async () => {
  const supervisor = await startRun();
  runner.launch = () => Promise.reject(new Refusal('request_invalid'));
  command(supervisor, 'Restart');
  await jest.advanceTimersByTimeAsync(0);
  await report(supervisor, 1, 2, { type: 'Exited', process: 1, exitCode: 0, signal: null });
  await jest.advanceTimersByTimeAsync(0);
  expect((await types()).at(-1)).toBe('LaunchFailed');
});
