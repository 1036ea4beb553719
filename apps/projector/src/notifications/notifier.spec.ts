import { mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOSTING } from '../../../../libs/domain/test/scenario.js';
import { MemoryJournal } from '../../../../libs/journal/test/memory-journal.js';
import { Receiver } from '../../../../test/support/receiver.js';
import { JournaledRun } from '../../test/journaled.js';
import { Feed } from '../feed/feed.js';
import { FileClaims } from './file-claims.js';
import { Notifier } from './notifier.js';

let receiver, root, folder, journal, run, errors, now;
beforeEach(async () => {
  receiver = await new Receiver().listen();
  root = mkdtempSync(join(tmpdir(), 'belay-claims-'));
  folder = join(root, 'main');
  journal = new MemoryJournal();
  now = Date.now();
  run = new JournaledRun(journal, 'run00001', now);
  await run.save();
  errors = [];
});
afterEach(async () => {
  await receiver.close();
  rmSync(root, { recursive: true });
});

async function projector({ isOurs = () => true, also = [] } = {}) {
  const log = { debug() {}, info() {}, warn() {}, error: (message) => errors.push(message) };
  const clock = { now: () => now };
  const webhook = {
    url: receiver.url('/'),
    format: 'generic',
    minSeverity: 'info',
    timeoutMs: 30_000,
    headers: {},
    also,
  };
  const claims = new FileClaims(folder);
  const notifier = new Notifier({ webhooks: () => [webhook], claims, base() {}, clock, log, isOurs, ended() {} });
  const feed = new Feed(journal, clock, log, [notifier]);
  const sweep = () => feed.sweep().then(() => notifier.sweep());
  await sweep();
  return { notifier, sweep, stop: () => sweep().then(() => notifier.stop()) };
}

const lifetime = async (options) => (await projector(options)).stop();

async function ask(subject, agentId = 'a') {
  run.open(subject, { agentId });
  await run.save();
  return run.promptId;
}

it('sends a notice of what was raised while it was down and still waits, once', async () => {
  await lifetime();
  await ask('withdrawn meanwhile');
  run.close();
  const waiting = await ask('waits', 'b');
  await lifetime();
  await lifetime();
  expect(receiver.promptIds).toEqual([waiting]);
});

it('counts what is there as sent when it has no store, also after a restart', async () => {
  await ask('already there');
  await lifetime();
  const second = await projector();
  const fresh = await ask('new', 'b');
  await second.stop();
  expect(receiver.promptIds).toEqual([fresh]);
});

it('sends each notice once when two follow the same journal', async () => {
  const both = [await projector(), await projector()];
  const prompts = [await ask('one'), await ask('other', 'b')];
  await Promise.all(both.map(({ stop }) => stop()));
  expect(receiver.promptIds.sort()).toEqual(prompts);
});

it("leaves another server's runs to it", async () => {
  const other = await projector({ isOurs: () => false });
  await ask('theirs');
  await other.stop();
  expect([receiver.promptIds, readdirSync(folder)]).toEqual([[], []]);
});

it('sends nothing that it cannot claim, until it can', async () => {
  const { sweep, stop } = await projector();
  renameSync(folder, `${folder}.away`);
  const prompt = await ask('waits');
  await sweep();
  await sweep();
  expect([receiver.promptIds, errors]).toEqual([
    [],
    [expect.stringContaining('record of sent notices cannot be written')],
  ]);
  renameSync(`${folder}.away`, folder);
  await stop();
  expect(receiver.promptIds).toEqual([prompt]);
});

it('misses no prompt when the journal cannot be read for a while', async () => {
  const { sweep, stop } = await projector();
  const prompt = await ask('waits');
  journal.read = () => Promise.reject(new Error('The store is away.'));
  await sweep();
  delete journal.read;
  await stop();
  expect([receiver.promptIds, errors]).toEqual([[prompt], ['The feed could not read the journal, and will try again']]);
});

it('removes an old claim, and does not send its notice again', async () => {
  await lifetime();
  const prompt = await ask('waits');
  await lifetime();
  expect(readdirSync(folder)).toEqual([prompt]);
  now += 31 * 24 * 3_600_000;
  await lifetime();
  await lifetime();
  expect([readdirSync(folder), receiver.promptIds]).toEqual([[], [prompt]]);
});

describe('of trouble with a run', () => {
  const heard = () => receiver.requests.map(({ json }) => json.kind);

  it('sends an uncertain write, a silent runner and a dead one, each once', async () => {
    const { stop } = await projector();
    run.open('safe');
    run.finding(null);
    run.when({ type: 'RecordSilence', since: now });
    run.when({ type: 'RecordRunnerLost', hostingId: HOSTING.id });
    await run.save();
    await stop();
    await lifetime();
    expect(heard()).toEqual(['delivery_uncertain', 'runner_silent', 'runner_lost']);
    expect(receiver.requests[0].json).toMatchObject({
      severity: 'critical',
      run_id: 'run00001',
      agent_name: 'a',
      delivery_id: run.last('DecisionMade').deliveryId,
    });
  });

  it('sends nothing of what came up and passed while it was down', async () => {
    await lifetime();
    run.open('safe');
    run.finding(null);
    run.finding();
    run.when({ type: 'RecordSilence', since: now });
    run.when({ type: 'RecordSilence', since: null });
    await run.save();
    await lifetime();
    expect(heard()).toEqual([]);
  });

  it('sends the loss of a run that a supervisor ended before it had started', async () => {
    await lifetime();
    run.when({ type: 'TakeOver', outageAt: null, runnerLost: true });
    await run.save();
    await lifetime();
    await lifetime();
    expect([run.last('RunEnded').reason, heard()]).toEqual(['runner_lost', ['runner_lost']]);
  });

  it('sends each failure of the journal once, though it can claim nothing', async () => {
    const { notifier, stop } = await projector();
    renameSync(folder, `${folder}.away`);
    for (const runIds of [['run00001', 'run00001'], ['run00001'], [], ['run00001']]) notifier.setOutages(runIds, []);
    await stop();
    expect(heard()).toEqual(['journal_failed', 'journal_failed']);
  });
});

it.each([
  [[], []],
  [
    ['denied'],
    [{ kind: 'denied', severity: 'warning', project: 'project', details: 'bad idea\nDenied by the rule "bad".' }],
  ],
])('tells of a denial only a webhook that asks for %j, and not again after a restart', async (also, expected) => {
  const { stop } = await projector({ also });
  await ask('bad idea');
  await stop();
  await lifetime({ also });
  expect(receiver.requests.map(({ json }) => json)).toMatchObject(expected);
});
