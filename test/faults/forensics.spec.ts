import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freeze, until, useInstallation } from '../support/belay.js';
import { blockJournal } from '../support/journal-lock.js';

// Each verdict is checked against what the program really read.
const ASK = 'printf "Deploy? [y/N] "; exec cat > read';
const user = useInstallation();

const signal = (service, name) => process.kill(user.server.pids[service], name);
const decided = (runId) => until('the decision', async () => (await user.events(runId, 'DecisionMade'))[0]);
const caseOf = async (source) => (await user.json('forensics', source)).items[0];
const proven = (runId) =>
  until('the runner to report', () => caseOf(runId).then((found) => found?.evidence.finding && found));

/** Has an answer journaled while the runner stands still, so that its order waits in the runner's socket. */
async function answerStalledRunner() {
  await user.up(['--split']);
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  await until('the recording', async () => (await user.belay(['replay', runId, '--screen', 'bash'])).stdout.trim());
  await freeze(user.server.pids.runner);
  const answering = user.json('allow', id);
  const { deliveryId, promptId } = (await decided(runId)).data;
  return { runId, deliveryId, promptId, answering };
}

it('says not written when the supervisor was killed before the write', async () => {
  await user.up(['--split']);
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  // The decision is held in the supervisor until NATS stands still, so its order gets no further than that.
  const mend = blockJournal(user);
  void user.api(`/api/prompts/${id}/answer`, { decision: 'allow' }).catch(() => undefined);
  await until('the append to fail', () => user.server.stderr.includes('is tried again'));
  await freeze(user.server.pids.nats);
  mend();
  await decided(runId);
  await user.kill('supervisor');
  await user.kill('nats');

  expect(await proven(runId)).toMatchObject({
    verdict: 'not_written',
    restsOn: 'runner',
    next: expect.stringContaining('safe'),
  });
  expect(user.file('read')).toBe('');
  await user.json('deny', id);
  expect(await until('the answer', () => user.file('read'))).toBe('n\n');
});

it('says written when the supervisor was killed after the write', async () => {
  const { runId, deliveryId, promptId } = await answerStalledRunner();
  await freeze(user.server.pids.supervisor);
  signal('runner', 'SIGCONT');
  await until('the answer', () => user.file('read'));
  await until('the ledger', async () => (await caseOf(runId)).restsOn === 'ledger');
  await user.kill('supervisor');

  const found = await proven(runId);
  expect(found).toMatchObject({ deliveryId, promptId, verdict: 'written', restsOn: 'runner' });
  expect(found.evidence).toMatchObject({
    decision: { decision: 'allow', actor: 'owner', subject: 'Deploy? [y/N]' },
    ledger: [{ deliveryId }, { finding: { verdict: 'written' } }],
    screenBefore: 'Deploy? [y/N]',
    screenAfter: 'Deploy? [y/N] y',
  });
  expect(user.file('read')).toBe('y\n');
});

it('says unknown while the runner is stalled, and what happened once it goes on', async () => {
  const { runId, deliveryId, answering } = await answerStalledRunner();
  await answering;
  expect(await caseOf(deliveryId)).toMatchObject({
    verdict: 'unknown',
    restsOn: 'nothing',
    next: expect.stringContaining('Do not send it again'),
  });
  signal('runner', 'SIGCONT');
  const { verdict } = await proven(runId);
  await user.json('end', runId);
  expect([verdict, user.file('read')]).toEqual(verdict === 'written' ? ['written', 'y\n'] : ['not_written', '']);
});

it('says not written when the runner was killed before its attempt, also from an export on another machine', async () => {
  const { runId } = await answerStalledRunner();
  await user.loseRunner();
  await proven(runId);
  await until('the end', async () => (await user.json('end', runId)).code === 0);
  await user.json('export', runId, '--out', 'run.jsonl');
  const [found] = (await user.json('forensics', 'run.jsonl', '--data', join(user.root, 'elsewhere'))).items;
  expect(found).toMatchObject({ verdict: 'not_written', because: expect.stringContaining('ledger') });
  expect(found.evidence.afterwards.map(({ text }) => text)).toContain('Lost with its runner');
  expect(user.file('read')).toBe('');
});

it('says unknown when the ledger went with the runner, and seals the ended run again over a resolution', async () => {
  const { runId, deliveryId } = await answerStalledRunner();
  rmSync(join(user.data, 'runner', 'ledgers'), { recursive: true });
  await user.loseRunner();
  expect(await proven(runId)).toMatchObject({
    verdict: 'unknown',
    next: expect.stringContaining(`belay resolve ${deliveryId}`),
  });
  await until('the end', async () => (await user.json('end', runId)).code === 0);
  user.server.child.kill('SIGTERM');
  await user.server.exited;

  expect((await user.json('resolve', deliveryId, '--as', 'not-written')).code).toBe(0);
  await user.json('export', runId, '--out', 'run.jsonl');
  expect(await caseOf('run.jsonl')).toMatchObject({ verdict: 'not_written', restsOn: 'operator' });
  expect((await user.json('verify', 'run.jsonl')).items).toMatchObject([{ ok: true, keyTrusted: true }]);
  expect((await user.events('run.jsonl')).slice(-2)).toMatchObject([
    { type: 'RunEnded', seal: expect.anything() },
    { type: 'DeliveryResolved', seal: expect.anything() },
  ]);
});

it('gives each line to an agent that reads nothing the verdict that its terminal bears out', async () => {
  await user.up();
  const runId = await user.script(
    'stty raw -echo; : > ready; until [ -e go ]; do sleep 0.05; done; timeout --foreground 1 cat > read',
  );
  await until('the agent', () => user.file('ready') !== undefined);
  const sent = [];
  for (let reply = {}; !reply.error;) {
    const text = String.fromCharCode(65 + sent.length).repeat(4000);
    reply = await user.api(`/api/runs/${runId}/agents/bash/lines`, { text });
    sent.push({ text, deliveryId: (reply.error ?? reply).deliveryId });
  }
  user.write('go');
  await user.ended(runId);

  const read = readFileSync(join(user.cwd, 'read'), 'utf8');
  const truth = sent.map(({ text }) =>
    read.includes(`${text}\r`) ? 'written' : read.includes(text[0]) ? 'partial' : 'not_written',
  );
  const verdicts = [];
  for (const { deliveryId } of sent) verdicts.push((await caseOf(deliveryId)).verdict);
  expect(verdicts).toEqual(truth);
  expect(truth.at(-1)).not.toBe('written');
});
