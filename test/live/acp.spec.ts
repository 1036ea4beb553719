import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/belay.js';
import { startGeminiModel } from '../support/models/gemini.js';
import { startChatModel } from '../support/models/openai-chat.js';
import { prepareGemini, prepareOpenCode } from '../support/real-agent.js';
import { inTerminal } from '../support/terminal.js';
import { GatedAgent, PUSH, RULES } from './gate/suite.js';

const AGENTS = [
  {
    name: 'gemini',
    startModel: startGeminiModel,
    prepare: prepareGemini,
    // Belay takes it out of this mode, in which it would ask about nothing.
    args: ['--acp', '--yolo'],
    read: (file_path) => ({ tool: { name: 'read_file', input: { file_path } } }),
    model: 'gemini-of-my-choice',
    ends: [
      { outcome: 'finished', exitCode: null },
      { outcome: 'finished', exitCode: null },
    ],
  },
  {
    name: 'opencode',
    startModel: startChatModel,
    prepare: prepareOpenCode,
    args: ['acp'],
    read: (filePath) => ({ tool: { name: 'read', input: { filePath } } }),
    model: 'local/other',
    ends: [
      { outcome: 'succeeded', exitCode: 0 },
      { outcome: 'failed', exitCode: 1 },
    ],
  },
];

describe.each(AGENTS)('the real $name over ACP', (definition) => {
  const { args, read, ends } = definition;
  let gated;
  beforeAll(async () => {
    await (gated = new GatedAgent(definition)).setUp();
    const { agent, user } = gated;
    const flags = ['--adapter', 'acp', ...user.config({ policies: { rules: RULES } })];
    gated.runId = await user.start([...agent.argv, ...args], flags, agent);
  });
  afterAll(() => gated.remove());

  it('says that only what it asks about is judged', async () => {
    const { coverage, notes } = await gated.isIdle();
    expect([coverage, notes]).toEqual(['prompts', [expect.stringContaining('recorded, but cannot be stopped')]]);
  });

  it('runs what the policy allows, and has what it did unasked recorded', async () => {
    const readme = join(gated.agent.cwd, 'README.md');
    const allowed = { kind: 'command', verdict: 'allowed', by: 'policy', rule: 'checks' };
    const steps = [{ shell: 'touch allowed-one' }, { shell: 'touch allowed-not/here' }, read(readme)];
    expect(await gated.turn(steps)).toMatchObject([
      { ...allowed, subject: 'touch allowed-one', ...ends[0] },
      { ...allowed, subject: 'touch allowed-not/here', ...ends[1] },
      { kind: 'read', subject: readme, verdict: 'unasked', outcome: 'succeeded' },
    ]);
    expect(gated.made('allowed-one')).toBe(true);
  });

  it('does not run a denied command, is told why, and goes on', async () => {
    expect(await gated.turn([{ shell: PUSH }, { shell: 'touch allowed-next' }])).toMatchObject([
      { subject: PUSH, verdict: 'denied', by: 'policy', rule: 'no-force-push', outcome: 'not_run' },
      { verdict: 'allowed' },
    ]);
    expect([gated.made('pushed'), gated.made('allowed-next')]).toEqual([false, true]);
    await until('the reason', () => /no-force-push.{0,8}: History is shared\./.test(gated.sentToModel));
  });

  it('judges a command in the folder in which it will run', async () => {
    expect(await gated.turn([{ shell: 'touch ../.env ../touched', folder: 'src' }])).toMatchObject([
      { verdict: 'denied', rule: 'no-secrets' },
    ]);
    expect(gated.made('touched')).toBe(false);
  });

  it('waits for a person, and is told their words', async () => {
    const path = join(gated.agent.cwd, 'notes.txt');
    const person = async () => {
      expect(await gated.answer('allow')).toMatchObject({ subject: path, held: true, exact: true });
      await gated.answer('deny', '--reason', 'Use the staging folder.');
    };
    const steps = [{ write: { path, content: 'noted\n' } }, { shell: 'touch careful-no' }];
    expect(await gated.turn(steps, person)).toMatchObject([
      { verdict: 'allowed', by: 'owner', outcome: 'succeeded' },
      { verdict: 'denied', by: 'owner', words: 'Use the staging folder.', outcome: 'not_run' },
    ]);
    expect([readFileSync(path, 'utf8'), gated.made('careful-no')]).toEqual(['noted\n', false]);
    await until('their words', () => gated.sentToModel.includes('Use the staging folder.'));
  });

  it('has its turn cancelled by Ctrl-C while a request waits, takes another message, and ends on Ctrl-D', async () => {
    const { user, runId } = gated;
    await gated.isIdle();
    const terminal = inTerminal(user, ['attach', definition.name, '--run', runId]);
    await terminal.shows('Done.');
    gated.script = [{ shell: 'touch careful-cancelled' }, { say: 'Asked again.' }];
    terminal.type('One more thing.\r');
    const { id } = await user.prompt(runId);
    // The first Ctrl-C only puts the request's card aside.
    await terminal.shows('put aside');
    terminal.type('\x03');
    await terminal.shows('* touch careful-cancelled');
    terminal.type('\x03');
    await terminal.shows('The turn was cancelled.');
    await until('the prompt to go', async () => (await user.prompts(runId)).length === 0);
    expect((await user.json('allow', id)).code).not.toBe(0);
    expect(gated.script).toHaveLength(1);

    terminal.type('Never mind.\r');
    await terminal.shows('Asked again.');
    await gated.isIdle();
    terminal.type('\x04');
    const events = await user.ended(runId);
    await terminal.exited;
    expect(events.find(({ type }) => type === 'ProcessExited').data.exitCode).toBe(0);
    expect((await gated.actions()).at(-1)).toMatchObject({ subject: 'touch careful-cancelled', outcome: 'not_run' });
    expect(gated.made('careful-cancelled')).toBe(false);
  });
});

describe.each(AGENTS)('the real $name as a task over ACP', (definition) => {
  let gated;
  beforeAll(() => (gated = new GatedAgent(definition)).setUp());
  afterAll(() => gated.remove());

  async function runTask(task, script) {
    const { agent, user } = gated;
    const file = join(agent.env.HOME, 'plan.yaml');
    writeFileSync(file, JSON.stringify({ tasks: [{ id: 'work', agent: 'helper', prompt: 'Do the work.', ...task }] }));
    const agents = [{ id: 'helper', adapter: 'acp', command: [...agent.argv, definition.args[0]] }];
    gated.script = script;
    const flags = ['--yes', '--json', ...user.config({ agents, policies: { rules: RULES } })];
    const { code, items } = await user.belay(['plan', 'run', file, ...flags], agent);
    return { code, ...items.at(-1) };
  }

  it('gets its prompt and its model, works in the worktree, and has its last message kept', async () => {
    const script = [[{ say: 'Starting.' }, { shell: 'touch allowed-task' }], { say: 'I made the file.' }];
    const plan = await runTask({ writes: true, model: definition.model, prompt: '/help me make a file' }, script);

    expect(plan).toMatchObject({ code: 0, status: 'completed' });
    expect(readFileSync(join(plan.outputs, 'work.txt'), 'utf8')).toBe('I made the file.\n');
    const changes = execFileSync('git', ['status', '--porcelain'], { cwd: plan.isolation.tree, encoding: 'utf8' });
    expect([changes, gated.made('allowed-task')]).toEqual(['?? allowed-task\n', false]);
    const sent = gated.model.requests.findLast(({ body }) => JSON.stringify(body).includes('allowed-task'));
    expect(JSON.stringify(sent.body)).toContain('/help me make a file');
    expect(sent.body.model ?? sent.route).toContain(definition.model.split('/').at(-1));
  });

  it('is denied what the policy allows and its grants do not', async () => {
    const plan = await runTask({}, [{ shell: 'touch allowed-ungranted' }]);
    expect(plan).toMatchObject({ code: 4, tasks: [{ status: 'failed', reason: 'denied' }] });
    expect(gated.made('allowed-ungranted')).toBe(false);
  });

  it('fails when its turn fails', async () => {
    const failure = { then: (_, reject) => reject(new Error('The model is out of order.')) };
    const plan = await runTask({}, Array(10).fill(failure));
    expect(plan).toMatchObject({ code: 4, tasks: [{ status: 'failed', reason: 'turn_interrupted' }] });
  });
});
