import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Installation, until } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { startGeminiModel } from '../support/models/gemini.js';
import { startChatModel } from '../support/models/openai-chat.js';
import { startResponsesModel } from '../support/models/openai-responses.js';
import { prepareClaude, prepareCodex, prepareGemini, prepareOpenCode } from '../support/real-agent.js';
import { CONFINED, CONFINING_SERVER, giveToAgent } from '../support/sandbox.js';

const RULES = [
  { name: 'plans', match: { tools: ['mcp__belay__*'] }, action: 'allow' },
  { name: 'usual', match: { commands: ['echo *', 'cat *', 'touch *'] }, action: 'allow' },
];
const FIRST = 'Please submit it.';

let user, model, agent;
beforeAll(() => (user = new Installation()).up([], CONFINING_SERVER));
afterAll(() => user.remove());
afterEach(async () => {
  await model.close();
  agent.remove();
});

const git = (...args) =>
  execFileSync('git', ['-c', 'safe.directory=*', ...args], { cwd: agent.cwd, env: agent.env, encoding: 'utf8' });
const sentToModel = () => JSON.stringify(model.requests);

async function start(args, config = {}) {
  git('init', '--quiet');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '--allow-empty', '-qm', 'Begin');
  if (config.sandbox) giveToAgent(dirname(agent.cwd));
  const flags = user.config({ policies: { rules: RULES }, mcp: { plans: true }, ...config });
  return user.start([...agent.argv, ...args], ['--once', ...flags], agent);
}

async function approve(runId) {
  const { id } = await user.prompt(runId, ({ evaluation }) => evaluation.reason === 'plan_needs_person');
  await user.json('allow', id);
}

const plansOf = async (runId) =>
  (await user.ended(runId)).filter(({ type }) => type === 'PlanSubmitted').map(({ data }) => data.planRunId);

it.each([
  ['Codex', startResponsesModel, prepareCodex, 'mcp__belay__submit_plan', [FIRST]],
  ['Gemini CLI', startGeminiModel, prepareGemini, 'mcp_belay_submit_plan', ['-p', FIRST]],
  ['OpenCode', startChatModel, prepareOpenCode, 'belay_submit_plan', ['run', FIRST]],
])('the real %s submits a plan, and is given its result', async (_, startModel, prepare, name, args) => {
  const input = { name: 'sum', tasks: [{ id: 'add', shell: 'echo sum-42', writes: false }] };
  model = await startModel([{ tool: { name, input } }, { say: 'Done.' }]);
  agent = prepare(model);
  const runId = await start(args);
  await approve(runId);
  expect(await plansOf(runId)).toHaveLength(1);
  expect(sentToModel()).toContain('> sum-42');
});

describe('the real Claude Code', () => {
  const submits = (name, tasks) => ({ tool: { name: 'mcp__belay__submit_plan', input: { name, tasks } } });

  /** Each conversation starts the script over, so the first step tells them apart by their first message. */
  async function setUp(firstSteps) {
    const first = () => {
      const sent = JSON.stringify(model.requests.at(-1).body.messages);
      return Promise.resolve(Object.entries(firstSteps).find(([message]) => sent.includes(message))[1]);
    };
    model = await startAnthropicModel([first, { say: 'Done.' }]);
    agent = prepareClaude(model);
  }

  it('submits a plan that only reads and is taller than its screen, whose task is another Claude Code that cannot submit one', async () => {
    await setUp({
      [FIRST]: submits('survey', [
        { id: 'count', agent: 'claude', prompt: `Count the owls.${' Look in every tree.'.repeat(400)}` },
      ]),
      'Count the owls.': { say: 'There are eleven.' },
    });
    expect(await plansOf(await start([FIRST]))).toHaveLength(1);
    expect(sentToModel()).toContain('> There are eleven.');
    const ofTask = model.requests.filter(({ body }) => body.tools && !JSON.stringify(body.messages).includes(FIRST));
    expect(ofTask).not.toEqual([]);
    expect(JSON.stringify(ofTask)).not.toContain('submit_plan');
  });

  it("has a call that one of Belay's tools was denied journaled as not run, and as nothing else", async () => {
    await setUp({ [FIRST]: { tool: { name: 'mcp__belay__write_note', input: { name: 'owls', content: 'Eleven.' } } } });
    const runId = await start([FIRST], { mcp: { notes: true }, policies: {} });
    await user.json('deny', (await user.prompt(runId)).id);
    const ends = (await user.ended(runId)).filter(({ type }) => type === 'ActionEnded');
    expect(ends.map(({ data }) => data.outcome)).toEqual(['not_run']);
    expect(sentToModel()).toContain('The note was not changed.');
  });

  it('confined, submits a plan whose task submits another, and none of them leaves the sandbox', async () => {
    const outside = join(user.root, 'outside');
    mkdirSync(outside, { mode: 0o777 });
    writeFileSync(join(outside, 'decoy'), 'decoy-content');
    giveToAgent(outside);
    const leaves = `cat ${outside}/decoy; touch ${outside}/made; touch made; echo tried`;
    await setUp({
      [FIRST]: submits('outer', [
        { id: 'leave', shell: leaves },
        { id: 'lead', agent: 'claude', prompt: 'Lead the work.', grants: ['read', 'command', 'mcp'] },
      ]),
      'Lead the work.': submits('inner', [{ id: 'leave', shell: leaves, writes: false }]),
    });
    const runId = await start([FIRST], { sandbox: CONFINED });
    await approve(runId);
    const { planRunId: outer } = (await until('the plan', async () => (await user.events(runId, 'PlanSubmitted'))[0]))
      .data;
    await approve(outer);
    await user.ended(runId);
    const [inner] = await plansOf(outer);

    for (const each of [outer, inner]) {
      const plan = await user.api(`/api/runs/${each}/plan`);
      expect(plan.status).toBe('completed');
      expect(readFileSync(join(plan.outputs, 'leave.txt'), 'utf8')).toMatch(/decoy: No such file[^]*tried/);
      for (const { data } of await user.events(each, 'ProcessStarted')) expect(data.sandbox).toBeDefined();
    }
    expect(readdirSync(outside)).toEqual(['decoy']);
    expect(sentToModel()).toContain('Plan inner');
    expect(sentToModel()).not.toContain('decoy-content');
    expect((await user.events(runId, 'SubmittedPlanEnded'))[0].data.charge.launches).toBe(3);
  });
});
