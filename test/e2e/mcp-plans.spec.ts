import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { connectAs } from '../support/mcp.js';
import { MARK, Project, reader, waitFor, writer } from '../support/plans.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

/** The policy allows all that it can, so whatever waits does so by a rule of its own. */
const RULES = [
  { name: 'no-removal', match: { commands: ['rm *'], agent_ids: ['claude'] }, action: 'deny' },
  { name: 'usual', match: { commands: ['echo *', 'touch *'] }, action: 'allow' },
];
const HELPER = { id: 'helper', command: ['bash', '-c', 'echo "$MARKS, asked: $0"'] };
const HOLDER = { id: 'holder', command: ['bash', '-c', `${MARK}; ${waitFor('go')}; echo released`] };
const HOLD = { id: 'hold', agent: 'holder', prompt: 'Wait.' };
const ASK = { id: 'ask', agent: 'helper', prompt: 'Look at @secret and ${this}.' };

let project, tools, runId;
afterEach(async () => {
  await tools.close();
  await user.json('end', runId);
});

async function start({ mcp = {}, flags = [], files = {}, ...config } = {}) {
  project = new Project(user, [], { files });
  const all = {
    policies: { rules: RULES },
    agents: [HELPER, HOLDER],
    mcp: { plans: true, agents: ['helper', 'holder'], ...mcp },
    ...config,
  };
  runId = await user.start(fakeClaude(user, [{ waitFor: 'never' }]), [...user.config(all), ...flags], project);
  tools = await connectAs(await user.agent(runId, ({ coverage }) => coverage === 'actions'));
}

const submit = (tasks, more = {}, options = undefined) =>
  tools.call('submit_plan', { name: 'job', tasks, ...more }, options);
const runIn = ({ text }) => /\(run (\w{8})\)/.exec(text)[1];
const approval = () => user.prompt(runId, ({ evaluation }) => evaluation.reason === 'plan_needs_person');
const submitted = async () => (await user.events(runId, 'PlanSubmitted')).map(({ data }) => data);

async function approved(tasks) {
  const call = submit(tasks);
  await user.json('allow', (await approval()).id);
  return call;
}

it('publishes a schema with the bounds of admission, and with no way to name a file, a folder or a variable', async () => {
  await start({ files: { '.belay.yaml': 'plans: { size: small, grants: [read] }' } });
  const listed = await tools.list();
  expect(listed.map(({ name }) => name)).toEqual(['submit_plan', 'follow_plan', 'stop_plan']);
  const { tasks, budget } = listed[0].inputSchema.properties;
  expect(tasks).toMatchObject({ maxItems: 5, items: { properties: { agent: { enum: ['helper', 'holder'] } } } });
  expect(budget.properties).toMatchObject({
    max_workers: { minimum: 1, maximum: 16 },
    max_tokens: { minimum: 50_000 },
  });
  const fields = [listed[0].inputSchema, tasks.items, budget].flatMap(({ properties }) => Object.entries(properties));
  expect(fields.filter(([, field]) => !field.type)).toEqual([]);

  for (const [task, more, message] of [
    [{ ...ASK, env: { NODE_OPTIONS: '-r x' } }, {}, 'env'],
    [{ ...ASK, cwd: 'link' }, {}, 'cwd'],
    [ASK, { params: ['PATH'] }, 'params'],
    [ASK, { file: '/etc/plan.yaml' }, 'file'],
    [{ ...ASK, agent: 'codex' }, {}, 'helper'],
    [{ ...ASK, depends_on: ['ask'] }, {}, 'cannot depend on itself'],
    [{ ...ASK, writes: true }, {}, 'allows only read'],
    [ASK, { setup: 'touch made' }, 'allows only read'],
  ])
    expect(await submit([task], more)).toEqual({ isError: true, text: expect.stringContaining(message) });
  expect(await submitted()).toEqual([]);
});

it("runs a plan that only reads at once, with its submitter's variables, and links the two runs", async () => {
  await start();
  const result = await submit([ASK]);
  expect(result.text).toContain('): completed.');
  expect(result.text).toContain(`> ${project.marks}, asked: Look at \\@secret and \${this}.`);
  const planRunId = runIn(result);
  expect(await submitted()).toMatchObject([{ agentId: 'claude', planRunId, approval: null }]);
  expect((await project.view(planRunId)).submitter).toEqual({ runId, agentId: 'claude', depth: 1 });
  expect((await user.belay(['runs'])).stdout).toMatch(
    new RegExp(`^${planRunId} .* submitted by claude of run ${runId}$`, 'm'),
  );
  expect((await user.api('/api/runs/last')).runId).toBe(runId);
  expect((await project.belay('plan', 'resume', planRunId)).stderr).toContain('Have the agent submit it again');
});

it('holds a plan that writes for a person each time, and starts none that they deny', async () => {
  await start();
  const tasks = [writer('make', 'touch made')];
  const call = submit(tasks, { branch: 'from-agent' });
  const prompt = await approval();
  expect(prompt.subject).toMatch(/It WRITES[^]*\$ touch made/);
  expect((await user.json('allow', prompt.id, '--remember', 'run')).code).not.toBe(0);
  expect(await submitted()).toEqual([]);
  await user.json('allow', prompt.id);
  expect((await call).text).toContain('Branch from-agent');
  expect([project.git('ls-tree', '--name-only', 'from-agent'), existsSync(join(project.cwd, 'made'))]).toEqual([
    'README.md\nmade',
    false,
  ]);

  const again = submit(tasks);
  await user.json('deny', (await approval()).id, '--reason', 'Once is enough');
  expect(await again).toEqual({ isError: true, text: expect.stringContaining('Once is enough') });
  expect(await submitted()).toMatchObject([{ approval: { promptId: prompt.id, by: { name: 'owner' } } }]);
  const { items } = await user.json(
    'policy',
    'backtest',
    runId,
    ...user.config({ policies: { default_action: 'deny' } }),
  );
  expect(items.filter(({ changed }) => changed).map(({ subject }) => subject)).toEqual(['touch made', 'touch made']);
});

it("judges each command and the setup as the submitter's own, before a person is asked", async () => {
  await start();
  const denied = { isError: true, text: expect.stringContaining('no-removal') };
  expect(await submit([reader('look', 'echo fine; rm README.md')])).toEqual(denied);
  expect(await submit([{ id: 'look', command: ['rm', 'README.md'], writes: false }])).toEqual(denied);
  expect(await submit([ASK], { setup: 'rm -r "$MARKS"' })).toEqual(denied);
  expect(await submitted()).toEqual([]);
});

it("passes the submitter's hooks and a reloaded policy on to a plan that runs", async () => {
  const hooks = [
    { name: 'gate', event: 'before_allow', command: ['true'] },
    ...['claude', 'hold'].map((agent) => ({ name: agent, event: 'process_start', agent, command: ['true'] })),
  ];
  await start({ hooks });
  const planRunId = runIn(await submit([HOLD], { background: true }));
  const [started] = await user.events(planRunId, 'RunStarted');
  expect(started.data.hooks).toMatchObject([{ name: 'gate' }, { name: 'claude', agent: null }]);
  await user.json('policy', 'reload', runId, ...user.config({ policies: { default_action: 'deny' } }));
  const reloaded = await until('the new policy', async () => (await user.events(planRunId, 'PolicyReloaded'))[0]);
  expect(reloaded.data.policy.defaultAction).toBe('deny');
});

it('takes an absent person for a no, if every plan needs approval', async () => {
  await start({ mcp: { approve_every_plan: true }, policies: { unanswered: { after: '1s' } } });
  expect(await submit([ASK])).toEqual({ isError: true, text: expect.stringContaining('was not started') });
  expect(await submitted()).toEqual([]);
});

it("delivers a background plan's result once, to its submitter alone, although services are killed", async () => {
  await start();
  const started = await submit([HOLD], { background: true });
  expect(started.text).toContain('): not finished.');
  const follow = (more = {}) => tools.call('follow_plan', { run_id: runIn(started), ...more });
  await project.reaches('hold');
  expect((await follow()).text).toContain('- hold: running');
  // The same task id, in another plan.
  const other = await submit([{ ...ASK, id: 'hold' }]);
  expect(other.text).toContain('asked:');
  expect(await tools.call('stop_plan', { run_id: runId })).toEqual({
    isError: true,
    text: expect.stringContaining('no plan with that run id'),
  });

  const waiting = [follow({ wait_seconds: 50 }), follow({ wait_seconds: 50 })];
  await user.kill('supervisor');
  await user.kill('runner');
  project.open('go');
  const texts = (await Promise.all(waiting)).map(({ text }) => text.split('\n').at(-1));
  expect(texts.sort()).toEqual(['> released', 'Its result was delivered already.']);
});

it('goes on when the call is interrupted, and stops when the agent says so or its run ends', async () => {
  await start();
  const interrupt = new AbortController();
  const call = submit([HOLD], {}, { signal: interrupt.signal }).catch(() => 'interrupted');
  await project.reaches('hold');
  interrupt.abort();
  expect(await call).toBe('interrupted');
  const second = runIn(await submit([HOLD], { background: true }));
  expect((await tools.call('stop_plan', { run_id: second })).text).toContain(
    '): cancelled.\n- hold: cancelled, stopped by the agent that submitted its plan',
  );

  const [{ planRunId }] = await submitted();
  expect((await user.api(`/api/runs/${planRunId}/plan`)).status).toBe('not_finished');
  await user.json('end', runId);
  expect((await user.ended(planRunId)).at(-1).data).toEqual({ reason: 'submitter_ended', plan: 'cancelled' });
  expect((await project.view(planRunId)).tasks).toMatchObject([{ reason: 'submitter_ended' }]);
});

it('counts launches and tokens over all plans, and refuses with what is left', async () => {
  await start({ plans: { max_launches: 3 }, flags: ['--max-tokens', '1000000'], mcp: { agents: ['claude'] } });
  const echoes = (...ids) => ids.map((id) => reader(id, 'echo done'));
  const left = (launches) => ({
    isError: true,
    text: expect.stringContaining(`7 of 7 levels, ${launches}, 500,000 tokens.`),
  });
  expect(await submit(echoes('a'), { budget: { max_tokens: 500_001 } })).toEqual(left('3 launches'));
  const first = await approved(echoes('a', 'b'));
  expect((await project.view(runIn(first))).budget).toMatchObject({ launches: 2, maxTokens: 500_000 });
  expect(await submit(echoes('a', 'b'))).toEqual(left('1 launch'));
  expect((await approved(echoes('a'))).text).toContain('): completed.');
});
