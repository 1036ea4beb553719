import { isAlive, until, useInstallation } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';

const ASK = 'echo $$ > pid; printf "Deploy? [y/N] "; exec cat > read';
const user = useInstallation();
beforeEach(() => user.up(['--split']));

const signalRunner = (signal) => process.kill(user.server.pids.runner, signal);
const outcomes = async (runId) =>
  (await user.events(runId)).flatMap(({ type, data }) =>
    type.startsWith('Delivery') ? (data.outcome ?? data.finding?.verdict ?? data.as) : [],
  );

it('shows the same pending prompts from a projector that was killed and started with nothing', async () => {
  const runs = [await user.script(ASK), await user.script('read -r -s -p "Password: " secret')];
  for (const runId of runs) await user.prompt(runId);
  const before = (await user.json('prompts')).items;
  await user.kill('projector');
  expect(before).toHaveLength(2);
  expect((await user.json('prompts')).items).toEqual(before);
});

it('keeps the agent and its prompt, which is answered once, through the death of every other service', async () => {
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  const { runner } = user.server.pids;
  for (const service of ['supervisor', 'gateway', 'projector', 'nats']) {
    await user.kill(service);
    expect((await user.prompt(runId)).id).toBe(id);
  }
  expect((await user.json('allow', id)).items).toMatchObject([{ outcome: 'applied' }]);
  expect((await user.json('allow', id)).error).toBe('decision_stale');
  expect(await until('the answer', () => user.file('read'))).toBe('y\n');
  expect([user.server.pids.runner, isAlive(Number(user.file('pid')))]).toEqual([runner, true]);
});

it('reports a prompt that opened, and an exit that came, while there was no supervisor', async () => {
  const wait = 'until [ -e go ]; do sleep 0.02; done';
  const [asking, exiting] = [await user.script(`${wait}; ${ASK}`), await user.script(`${wait}; exit 5`)];
  process.kill(user.server.pids.supervisor, 'SIGSTOP');
  user.write('go');
  await until('the question', () => user.file('read') !== undefined);
  await user.kill('supervisor');
  await user.prompt(asking);
  expect(await user.events(asking, 'PromptDetected')).toHaveLength(1);
  expect((await user.ended(exiting)).at(-2).data.exitCode).toBe(5);
});

it('leaves the runs live when the supervisor is told to stop', async () => {
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  const { supervisor } = user.server.pids;
  process.kill(supervisor, 'SIGTERM');
  await until('a new supervisor', () => user.server.pids.supervisor !== supervisor);
  expect((await user.json('allow', id)).items).toMatchObject([{ outcome: 'applied' }]);
});

it('does not carry out an answer that was held up until its sender had given up', async () => {
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  process.kill(user.server.pids.supervisor, 'SIGSTOP');
  expect((await user.json('allow', id)).error).toBe('supervisor_unavailable');
  process.kill(user.server.pids.supervisor, 'SIGCONT');
  expect((await user.json('deny', id)).items).toMatchObject([{ outcome: 'applied' }]);
  expect(await until('the answer', () => user.file('read'))).toBe('n\n');
});

describe('a runner that stalls', () => {
  it('makes a write uncertain and freezes its session, until it answers again and proves what happened', async () => {
    const runId = await user.script(ASK);
    const { id } = await user.prompt(runId);
    signalRunner('SIGSTOP');
    const { error } = (await user.json('allow', id)).items[0];
    expect(error).toMatchObject({ code: 'delivery_uncertain', outcome: 'fallback_delivery_uncertain' });
    expect((await user.json('status', runId)).items).toMatchObject([
      { frozen: true, uncertainDeliveries: [error.deliveryId] },
    ]);
    expect((await user.json('deny', id)).error).toBe('delivery_uncertain');
    expect((await user.json('resolve', error.deliveryId, '--as', 'not-written')).error).toBe('delivery_not_fenced');

    signalRunner('SIGCONT');
    await user.agent(runId, ({ frozen }) => !frozen);
    await user.json('end', runId);
    const [, verdict] = await outcomes(runId);
    expect([verdict, user.file('read')]).toEqual(verdict === 'written' ? ['written', 'y\n'] : ['not_written', '']);
  });
});

describe('a runner that is killed with its keeper', () => {
  it('ends its sessions as lost, with the write in flight uncertain until the ledger is read', async () => {
    const runId = await user.script(ASK);
    const { id } = await user.prompt(runId);
    signalRunner('SIGSTOP');
    const answer = user.json('allow', id);
    await until('the decision', async () => (await user.events(runId, 'DecisionMade'))[0]);
    await user.loseRunner();
    expect((await answer).error).toBe('delivery_uncertain');
    await user.agent(runId, ({ status, uncertainDeliveries }) => status === 'lost' && uncertainDeliveries.length === 0);
    expect(await outcomes(runId)).toEqual(['fallback_delivery_uncertain', 'not_written']);
    expect([user.file('read'), await user.prompts(runId)]).toEqual(['', []]);
  });

  it('leaves no agent behind that ignored the hang-up, and starts it again only when told how', async () => {
    const runId = await user.script('trap "" HUP; echo $$ > pid; exec sleep 600');
    const pid = Number(await until('the agent', () => user.file('pid')));
    await user.loseRunner();
    await user.agent(runId, ({ status }) => status === 'lost');
    await until('the survivor to be ended', () => !isAlive(pid));
    expect((await user.json('start', 'bash')).error).toBe('launch_spec_lost');
    expect((await user.json('start', 'bash', '--', 'bash', '-c', ASK)).code).toBe(0);
    await user.json('allow', (await user.prompt(runId)).id);
    expect(await until('the answer', () => user.file('read'))).toBe('y\n');
  });
});

it('does not send a line again when the supervisor is killed just after its text was written', async () => {
  const runId = await user.script('stty raw -echo; : > read; exec cat > read');
  await until('the agent', () => user.file('read') !== undefined);
  const sending = user.api(`/api/runs/${runId}/agents/bash/lines`, { text: 'carry on' }).catch(() => undefined);
  await until('the text', () => user.file('read'));
  await user.kill('supervisor');
  await until('the outcome', async () => (await outcomes(runId))[0]);
  await user.json('end', runId);
  expect([await outcomes(runId), user.file('read')]).toEqual([['applied'], 'carry on\r']);
  await user.kill('gateway');
  await sending;
});

it('does not let keys that it gave up on land in a later prompt', async () => {
  const runId = await user.script(`printf 'List them? [y/N] '; until [ -e go ]; do sleep 0.02; done; echo; ${ASK}`);
  const terminal = inTerminal(user, ['attach', 'bash', '--hold']);
  await terminal.shows('List them?');
  signalRunner('SIGSTOP');
  terminal.type('y\r');
  await terminal.shows('runner_unavailable');
  terminal.type('\x1d');
  await terminal.exited;
  user.write('go');
  await until('the next question', () => user.file('read') !== undefined);
  signalRunner('SIGCONT');
  await user.json('deny', (await user.prompt(runId, ({ subject }) => subject.startsWith('Deploy'))).id);
  expect(await until('the answer', () => user.file('read'))).toBe('n\n');
});

it('goes on when whoever read its ready line has stopped reading', async () => {
  const runId = await user.script(ASK);
  const { id } = await user.prompt(runId);
  const { child, pids } = user.server;
  for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
  process.kill(pids.projector, 'SIGKILL');
  await user.prompt(runId);
  expect((await user.json('allow', id)).items).toMatchObject([{ outcome: 'applied' }]);
});
