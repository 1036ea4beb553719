import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';

const COUNTER = fileURLToPath(new URL('counter.js', import.meta.url));
const AGENTS = ['a', 'b'];
const PROMPTS_EACH = 500;
const RULES = [
  { name: 'keep', match: { questions: ['Keep *'] }, action: 'allow' },
  { name: 'drop', match: { questions: ['Drop *'] }, action: 'deny' },
];

const user = useInstallation();
const logOf = (agent) =>
  (user.file(`${agent}.log`) ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function stallRunner(ms) {
  process.kill(user.server.pids.runner, 'SIGSTOP');
  await sleep(ms);
  process.kill(user.server.pids.runner, 'SIGCONT');
}

/** Every byte that the agent read has its own decision, made before it, and every outcome in the journal is true. */
function expectTruth(agent, events) {
  const own = events.filter(({ data }) => data.agentId === agent);
  const of = (type) => own.filter((event) => event.type === type);
  const numberOf = new Map(
    of('PromptDetected').map(({ data }) => [data.promptId, Number(/item (\d+)/.exec(data.subject)?.[1])]),
  );
  const verdicts = new Map(
    own.filter(({ data }) => data.finding).map(({ data }) => [data.deliveryId, data.finding.verdict]),
  );
  const readings = logOf(agent).filter(({ done }) => !done);
  const decisions = of('DecisionMade').map(({ at, data }) => ({
    number: numberOf.get(data.promptId),
    read: data.decision === 'allow' ? 'y\n' : 'n\n',
    verdict: verdicts.get(data.deliveryId),
    at: Date.parse(at),
  }));
  const wasRead = ({ number, verdict }) =>
    verdict === 'written' || (verdict === 'unknown' && number <= readings.length);
  const written = decisions.filter(wasRead);
  const essence = ({ number, read }) => ({ number, read });

  expect(decisions.filter(({ verdict }) => verdict === undefined)).toEqual([]);
  expect(readings.map(essence)).toEqual(written.slice(0, readings.length).map(essence));
  expect(readings.filter(({ at }, index) => at < written[index].at)).toEqual([]);
  return { read: readings.length, written: written.length };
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
  const progress = () => Math.min(...AGENTS.map((agent) => logOf(agent).length));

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
  for (const agent of AGENTS) expect(expectTruth(agent, events)).toEqual({ read: PROMPTS_EACH, written: PROMPTS_EACH });
  expect(events.filter(({ type }) => type === 'EpochTaken').length).toBeGreaterThanOrEqual(8);
}, 400_000);

it('stays truthful when the runner is killed again and again while prompts flow', async () => {
  await user.up(['--split']);
  const config = user.config({ policies: { rules: RULES } });
  for (const agent of ['first', 'second', 'third']) {
    const runId = await user.start([process.execPath, COUNTER, '1000', `${agent}.log`], ['--name', agent, ...config]);
    await until('some answers', () => logOf(agent).length >= 5);
    await user.kill('runner');
    await user.agent(runId, ({ status }) => status === 'lost');
    await user.json('end', runId);
    // An answer may be in the terminal, still unread, at the moment when the terminal goes.
    const { read, written } = expectTruth(agent, await user.ended(runId));
    expect([0, 1]).toContain(written - read);
  }
});
