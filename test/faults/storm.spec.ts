import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { expectTruth, logOf } from './truth.js';

const COUNTER = fileURLToPath(new URL('counter.js', import.meta.url));
const AGENTS = ['a', 'b'];
const PROMPTS_EACH = 500;
const RULES = [
  { name: 'keep', match: { questions: ['Keep *'] }, action: 'allow' },
  { name: 'drop', match: { questions: ['Drop *'] }, action: 'deny' },
];

const user = useInstallation();

async function stallRunner(ms) {
  process.kill(user.server.pids.runner, 'SIGSTOP');
  await sleep(ms);
  process.kill(user.server.pids.runner, 'SIGCONT');
}

it('doubles, strays and invents nothing while 1,000 prompts flow and the services are killed and stalled', async () => {
  const agents = AGENTS.map((id) => ({ id, command: [process.execPath, COUNTER, `${PROMPTS_EACH}`, `${id}.log`] }));
  const { runId } = await user.up(['--split', ...user.config({ agents, policies: { rules: RULES } })]);
  const faults = [
    'supervisor',
    'projector',
    300,
    'supervisor',
    'nats',
    'gateway',
    'supervisor',
    7000,
    'nats',
    'supervisor',
    1500,
  ];
  const progress = () => Math.min(...AGENTS.map((agent) => logOf(user, agent).length));

  const schedule = [...faults, ...faults];
  for (const [index, fault] of schedule.entries()) {
    await until(
      `progress before fault ${index}`,
      () => progress() >= ((index + 1) * PROMPTS_EACH) / (schedule.length + 2),
    );
    await (typeof fault === 'number' ? stallRunner(fault) : user.kill(fault));
  }
  await until('the last answer', () => progress() > PROMPTS_EACH);
  await until('the end of the run', async () => (await user.json('end', runId)).code === 0);

  const events = await user.ended(runId);
  for (const agent of AGENTS)
    expect(expectTruth(user, agent, events)).toEqual({ read: PROMPTS_EACH, written: PROMPTS_EACH });
  expect(events.filter(({ type }) => type === 'EpochTaken').length).toBeGreaterThanOrEqual(8);
}, 400_000);

it('stays truthful when the runner and the keeper are killed again and again while prompts flow', async () => {
  await user.up(['--split']);
  const config = user.config({ policies: { rules: RULES } });
  for (const agent of ['first', 'second', 'third']) {
    const runId = await user.start([process.execPath, COUNTER, '1000', `${agent}.log`], ['--name', agent, ...config]);
    await until('some answers', () => logOf(user, agent).length >= 5);
    await user.loseRunner();
    await user.agent(runId, ({ status }) => status === 'lost');
    await user.json('end', runId);
    // An answer may be in the terminal, still unread, at the moment when the terminal goes.
    const { read, written } = expectTruth(user, agent, await user.ended(runId));
    expect([0, 1]).toContain(written - read);
  }
});
