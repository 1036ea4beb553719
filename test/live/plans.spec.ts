import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Installation, until } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { startGeminiModel } from '../support/models/gemini.js';
import { startChatModel } from '../support/models/openai-chat.js';
import { startResponsesModel } from '../support/models/openai-responses.js';
import { prepareClaude, prepareCodex, prepareGemini, prepareOpenCode } from '../support/real-agent.js';
import { failsWith } from '../support/scripted-model.js';

const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
/** It allows every file, so only a grant or the worktree can be what stops an edit. */
const RULES = [
  { name: 'forbidden', match: { commands: ['touch denied'] }, action: 'deny' },
  { name: 'usual', match: { commands: ['touch *', 'npm test'] }, action: 'allow' },
  { name: 'files', match: { paths: ['/**'] }, action: 'allow' },
];
const AGENTS = {
  claude: { startModel: startAnthropicModel, prepare: prepareClaude },
  codex: { startModel: startResponsesModel, prepare: prepareCodex },
  gemini: { startModel: startGeminiModel, prepare: prepareGemini },
  opencode: { startModel: startChatModel, prepare: prepareOpenCode },
};
const API_ERROR = () => Promise.reject(new Error('The model is out of order.'));

let user, model, agent;

beforeAll(async () => {
  user = new Installation();
  await user.up(['--split']);
});
afterAll(() => user.remove());
afterEach(async () => {
  await model.close();
  agent.remove();
});

const git = (...args) => execFileSync('git', args, { cwd: agent.cwd, env: agent.env, encoding: 'utf8' });
const worktree = () => [...git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)][1][1];
const changesInCheckout = () => git('status', '--porcelain', '--ignored');
const read = (...path) => readFileSync(join(...path), 'utf8');
const inWorktree = (name, content) => async () => [
  { say: 'Writing.' },
  { write: { path: join(worktree(), name), content } },
];
const killThenSay = (say) => () => user.kill('supervisor').then(() => ({ say }));
const decisions = async ({ runId }) =>
  (await user.events(runId, 'DecisionMade')).map(({ data }) => `${data.decision} by ${data.by}`);

/** The agent's project becomes a repository. Its user has trusted that checkout, and no worktree. */
async function setUp(name, script, options?) {
  model = await AGENTS[name].startModel(script);
  agent = AGENTS[name].prepare(model, options);
  writeFileSync(join(agent.cwd, 'README.md'), 'A project.\n');
  const test = 'echo "--- PASS: TestNotes (4.20s)"; echo printed-only';
  writeFileSync(join(agent.cwd, 'package.json'), JSON.stringify({ scripts: { test } }));
  git('init', '--quiet');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '--quiet', '--message', 'Begin');
}

function writeInHome(path, content) {
  const file = join(agent.env.HOME, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(content));
  return file;
}

async function runFile(file, ...flags) {
  const { code, items } = await user.belay(['plan', 'run', file, '--yes', '--json', ...flags], agent);
  return { code, ...items.at(-1) };
}

function runTask(task, ...flags) {
  const file = writeInHome('plan.yaml', { tasks: [{ id: 'work', prompt: 'Do the work.', ...task }] });
  return runFile(file, ...user.config({ policies: { rules: RULES } }), ...flags);
}

describe('the real Claude Code as a task', () => {
  it('completes the example in a worktree, although the supervisor is killed between the edit and its check', async () => {
    await setUp('claude', [inWorktree('CHANGELOG.md', '# Changes\n'), killThenSay('I began the changelog.')]);
    const { supervisor } = user.server.pids;
    const plan = await runFile(example('changelog.plan.yaml'), '--config', example('changelog.config.yaml'));

    expect(plan).toMatchObject({ code: 0, status: 'completed', tasks: [{ attempts: 1 }, { attempts: 1 }] });
    expect(user.server.pids.supervisor).not.toBe(supervisor);
    expect(plan.usage).toMatchObject({ ...model.served, costUsd: expect.any(Number), unpriced: [] });
    expect(await decisions(plan)).toEqual(['allow by policy']);
    expect(read(worktree(), 'CHANGELOG.md')).toBe('# Changes\n');
    expect(read(plan.outputs, 'write.txt')).toBe('I began the changelog.\n');
    expect(read(plan.outputs, 'check.txt')).toMatch(
      /^\?\? CHANGELOG.md\n[^]*## Task write\n> I began the changelog.\n$/,
    );
    expect(changesInCheckout()).toBe('');
    const log = join(agent.env.HOME, 'belay-runs.jsonl');
    const logged = await until('the hook', () => existsSync(log) && read(log));
    expect(JSON.parse(logged)).toMatchObject({ event: 'run_stop', runId: plan.runId, plan: 'completed' });
  });

  it('has a rejected change sent back, mends it with the findings, and ends on a branch', async () => {
    const asked = () => JSON.stringify(model.requests.findLast(({ body }) => body.tools?.length).body.messages);
    const first = async () => {
      const name = asked().includes('> sum.js has no test') ? 'sum.test.js' : 'sum.js';
      if (!asked().includes('Review sum.js')) return inWorktree(name, 'sum\n')();
      const approves = existsSync(join(worktree(), 'sum.test.js')) && asked().includes('`VERDICT: APPROVE`');
      // A review may only read, so its attempt to run the tests is denied.
      return approves ? { say: 'It adds.\n\n**VERDICT: APPROVE**' } : { shell: 'npm test' };
    };
    const second = async () => ({
      say: asked().includes('Review sum.js') ? 'sum.js has no test.\n\nVERDICT: REJECT' : 'sum.js is written.',
    });
    await setUp('claude', [first, second]);
    const tasks = [
      { id: 'fix', agent: 'claude', prompt: 'Write sum.js', writes: true },
      { id: 'review', agent: 'claude', prompt: 'Review sum.js', send_back_to: 'fix' },
    ];
    const file = writeInHome('plan.yaml', { branch: 'sum', tasks });
    const plan = await runFile(file, ...user.config({ policies: { rules: RULES } }), '--prompt-timeout', '30s');

    expect(plan).toMatchObject({
      code: 0,
      tasks: [{ round: 2 }, { round: 2, sentBack: 1, verdict: 'approved' }],
      lastWords: [{ lines: ['sum.js is written.'] }, { lines: ['It adds.', '**VERDICT: APPROVE**'] }],
      committed: { branch: { name: 'sum', files: 2 } },
    });
    expect([git('show', 'sum:sum.test.js'), changesInCheckout()]).toEqual(['sum\n', '']);
  });

  it('falls back from a pin that is refused, keeps its effort, and has doctor condemn that pin alone', async () => {
    const isRetired = () => model.requests.at(-1).body.model === 'claude-retired';
    await setUp('claude', [async () => (isRetired() ? failsWith(404)() : { say: 'OK' })]);
    const config = user.config({ plans: { models: { claude: { change: 'claude-retired', scan: 'claude-served' } } } });
    const file = writeInHome('plan.yaml', {
      tasks: [{ id: 'work', agent: 'claude', prompt: 'Do the work.', writes: true, effort: 'low' }],
    });
    const { code, stdout } = await user.belay(['plan', 'run', file, '--yes', ...config], agent);
    const { body } = model.requests.findLast((request) => request.body.tools?.length);
    expect([code, body.output_config.effort]).toEqual([0, 'low']);
    expect(stdout).toContain(`on the default model since claude-retired was refused, ${body.model}`);

    const { items } = await user.belay(['doctor', '--models', '--json', ...config], agent);
    expect(items.filter(({ check }) => check === 'models of claude')).toMatchObject([
      { status: 'ok', message: 'claude-served answers.' },
      { status: 'failed', message: expect.stringContaining('does not serve claude-retired') },
    ]);
    const [, runId] = /\(run (\w+)\)/.exec(stdout);
    for (const command of ['plan show', 'replay last'])
      expect((await user.belay(command.split(' '), agent)).stdout).toContain(runId);
  });

  const asked = () => JSON.stringify(model.requests.at(-1).body.messages);

  it('runs the built-in research, whose last task is given all three searches', async () => {
    const topics = ['where this is defined', 'what uses or configures', 'what the tests'];
    const findings = async () => {
      if (!asked().includes('Try to refute'))
        return { say: `Found ${topics.find((topic) => asked().includes(topic))}.` };
      return { say: `${topics.filter((topic) => asked().includes(`> Found ${topic}.`)).length} claims stood.` };
    };
    await setUp('claude', [
      async () => ({ tool: { name: 'Read', input: { file_path: join(agent.cwd, 'README.md') } } }),
      findings,
    ]);
    const plan = await runFile('research', '--param', 'subject=the project', '--prompt-timeout', '30s');

    expect(plan).toMatchObject({ code: 0, isolation: null, usage: model.served });
    expect(plan.lastWords.at(-1)).toEqual({ taskId: 'refute', lines: ['3 claims stood.'] });
  });

  it('gets a verifier, which reads the worktree and refutes a claim, and the plan stays completed', async () => {
    const reads = async () => ({ tool: { name: 'Read', input: { file_path: join(worktree(), 'sum.js') } } });
    const judges = async () => {
      const isRefuted = asked().includes('> sum.js adds') && asked().includes('one - other');
      return { say: isRefuted ? 'Refuted: sum.js:1 subtracts.\nVERDICT: REJECT' : 'sum.js adds' };
    };
    await setUp('claude', [reads, judges]);
    const tasks = [
      { id: 'write', shell: 'echo "one - other" > sum.js' },
      { id: 'tell', agent: 'claude', prompt: 'Say what sum.js does', depends_on: ['write'] },
    ];
    const args = ['plan', 'run', writeInHome('plan.yaml', { tasks }), '--yes', '--prompt-timeout', '30s'];
    const { code, stdout } = await user.belay([...args, ...user.config({ plans: { verify: true } })], agent);

    expect(stdout).toMatch(/completed.*\nThe result is not independently verified \(verify: it rejected the work\)/);
    expect([code, stdout]).toEqual([0, expect.stringContaining('│ Refuted: sum.js:1 subtracts.')]);
  });

  it('fails when its turn ends on a denial', async () => {
    await setUp('claude', [{ shell: 'touch allowed' }, { shell: 'touch denied' }, { say: 'All done.' }]);
    const plan = await runTask({ agent: 'claude', writes: true, prompt: '!touch typed' });

    expect(plan).toMatchObject({ code: 4, tasks: [{ status: 'failed', reason: 'denied' }] });
    expect(['allowed', 'denied', 'typed'].filter((name) => existsSync(join(worktree(), name)))).toEqual(['allowed']);
    expect(existsSync(join(plan.outputs, 'work.txt'))).toBe(false);
  });

  it("cannot edit when it may only read, whatever the user's own settings allow", async () => {
    const write = async () => ({ write: { path: join(agent.cwd, 'written'), content: 'x' } });
    await setUp('claude', [write, { shell: 'touch touched' }, { say: 'All done.' }]);
    writeInHome('.claude/settings.json', { permissions: { allow: ['Write', 'Edit', 'Bash'] } });
    const plan = await runTask({ agent: 'claude' });

    expect(plan).toMatchObject({ isolation: null, tasks: [{ status: 'failed', reason: 'denied' }] });
    expect(await decisions(plan)).toEqual(['deny by policy']);
    expect(changesInCheckout()).toBe('');
  });

  it('is denied an edit of the checkout', async () => {
    const write = async () => ({ write: { path: join(agent.cwd, 'escaped'), content: 'x' } });
    await setUp('claude', [write, { say: 'All done.' }]);
    const plan = await runTask({ agent: 'claude', writes: true });

    expect(plan.tasks).toMatchObject([{ status: 'failed', reason: 'denied' }]);
    expect(await decisions(plan)).toEqual(['deny by policy']);
    expect(changesInCheckout()).toBe('');
  });

  it("goes on when the user's Stop hook says so, and fails on the API error that follows", async () => {
    await setUp('claude', [{ say: 'All done.' }, { shell: 'touch continued' }, API_ERROR]);
    const command = `echo '{"decision":"block","reason":"Go on."}'`;
    writeInHome('.claude/settings.json', { hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
    const plan = await runTask({ agent: 'claude', writes: true });

    expect(plan.tasks).toMatchObject([{ status: 'failed', reason: 'turn_interrupted' }]);
    expect(existsSync(join(worktree(), 'continued'))).toBe(true);
  });

  describe('under a budget', () => {
    const runWithin = (budget, task = {}) => {
      const tasks = [{ id: 'work', agent: 'claude', prompt: 'Do the work.', ...task }];
      return runFile(writeInHome('plan.yaml', { budget, tasks }), ...user.config({ policies: { rules: RULES } }));
    };

    it('is stopped within a few requests of its cap, and passes on what it said and changed', async () => {
      await setUp(
        'claude',
        Array.from({ length: 100 }, (_, at) => [{ say: 'Still at it.' }, { shell: `touch step-${at}` }]),
      );
      const plan = await runWithin({ max_tokens_per_task: 50_000 }, { writes: true });

      expect(plan).toMatchObject({
        cutByBudget: ['work'],
        tasks: [{ status: 'cancelled', reason: 'task_token_limit' }],
      });
      expect(plan.usage.totalTokens).toBeGreaterThanOrEqual(50_000);
      // A reply is about 5,300 tokens.
      expect(Object.values(model.served).reduce((sum, count) => sum + count)).toBeLessThan(70_000);
      expect(read(plan.outputs, 'work.txt')).toMatch(/step-0[^]*Still at it/);
      expect(JSON.stringify(model.requests)).toContain('50,000 tokens');
    });

    it('is retried after a 429 and after it gives up, and not after a 401, which Claude itself tries again', async () => {
      const replies = [failsWith(429), async () => ({ say: 'I cannot.\nSTATUS: BLOCKED' }), failsWith(401)];
      const attempts = () => new Set(model.requests.flatMap(({ body }) => body.metadata?.user_id ?? [])).size;
      await setUp('claude', [() => replies[Math.min(attempts(), replies.length) - 1]()]);
      const plan = await runWithin({ stall_seconds: 30 });

      expect(plan.tasks).toMatchObject([{ status: 'failed', reason: 'account', attempts: 3 }]);
      const retries = await user.events(plan.runId, 'TaskRequeued');
      expect(retries.map(({ data }) => data.reason)).toEqual(['transient', 'incomplete']);
    });

    it('stalls when its model never answers, although its spinner turns', async () => {
      await setUp('claude', [() => new Promise(() => undefined)]);
      const plan = await runWithin({ stall_seconds: 30, max_retries: 0 });

      expect(plan.tasks).toMatchObject([{ status: 'failed', reason: 'stalled' }]);
    });
  });

  it('asks a person to trust the worktree of a checkout that is not trusted', async () => {
    await setUp('claude', [{ say: 'All done.' }], { trusted: false });
    const { runId } = await runTask({ agent: 'claude', writes: true }, '--detach');

    const prompt = await user.prompt(runId);
    expect(prompt).toMatchObject({ kind: 'trust', subject: agent.cwd });
    expect(JSON.stringify(model.requests)).not.toContain('Do the work.');
    await user.json('allow', prompt.id);
    expect((await user.ended(runId)).findLast(({ type }) => type === 'RunEnded').data.plan).toBe('completed');
  });
});

it.each([
  { name: 'claude', chosen: 'claude-of-my-choice', settings: '.claude.json' },
  { name: 'codex', chosen: 'gpt-6-luna', settings: '.codex/config.toml' },
  { name: 'gemini', chosen: 'gemini-of-my-choice', settings: '.gemini/trustedFolders.json' },
  { name: 'opencode', chosen: 'local/other', settings: '.config/opencode/opencode.json' },
])(
  'has the real $name write in the worktree unattended, keeps its last message and its usage across a killed supervisor, and disputes a timing',
  async ({ name, chosen, settings }) => {
    await setUp(name, [inWorktree('notes.txt', 'noted\n'), { shell: 'npm test' }, killThenSay('TestNotes took 0.1s.')]);
    const prompt = '/help me take a note on @README.md';
    const plan = await runTask({ agent: name, writes: true, model: chosen, prompt }, '--prompt-timeout', '30s');

    expect(plan).toMatchObject({ code: 0, status: 'completed' });
    expect(new Set(await decisions(plan))).toEqual(new Set(['allow by policy']));
    expect(plan.tasks[0].conflicts).toEqual([
      { name: 'TestNotes', claimedMs: 100, printedMs: [4200], command: 'npm test' },
    ]);
    expect(JSON.stringify(await user.ended(plan.runId))).not.toContain('printed-only');
    expect(plan.usage).toMatchObject({ ...model.served, models: [chosen] });
    expect(read(worktree(), 'notes.txt')).toBe('noted\n');
    expect(read(plan.outputs, 'work.txt')).toBe('TestNotes took 0.1s.\n');
    expect(changesInCheckout()).toBe('');
    expect(read(agent.env.HOME, settings)).not.toContain(worktree());
    const sent = model.requests.findLast(({ body }) => JSON.stringify(body).includes('notes.txt'));
    expect(JSON.stringify(sent.body)).toContain(prompt);
    expect(JSON.stringify(sent.body)).toContain('Report only numbers that you measured');
    expect(sent.body.model ?? sent.route).toContain(chosen.split('/').at(-1));
  },
);

it('fails the real Gemini CLI and OpenCode as transient while they still retry a 429', async () => {
  const alwaysBusy = Array.from({ length: 100 }, () => failsWith(429));
  await setUp('gemini', alwaysBusy);
  const otherModel = await startChatModel(alwaysBusy);
  const other = prepareOpenCode(otherModel);
  const tasks = [
    { id: 'gemini', agent: 'gemini', prompt: 'Do the work.', model: 'gemini-of-my-choice', writes: true },
    { id: 'opencode', agent: 'opencode', prompt: 'Do the work.', env: other.env, writes: true },
  ];
  try {
    const plan = await runFile(writeInHome('plan.yaml', { budget: { stall_seconds: 30, max_workers: 2 }, tasks }));
    expect(plan.tasks.map(({ reason }) => reason)).toEqual(['transient', 'transient']);
    expect(await user.events(plan.runId, 'TurnFailed')).toHaveLength(2);
  } finally {
    await otherModel.close();
    other.remove();
  }
});
