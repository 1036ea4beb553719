import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { DEFAULT_SIZE } from '#domain/launch';
import { until } from '../../support/belay.js';
import { inTerminal } from '../../support/terminal.js';
import { OPENCODE, tool } from './opencode.js';
import { describeGate, GatedAgent, PUSH, RULES } from './suite.js';

const MCP_SERVER = fileURLToPath(new URL('../../policy/mcp-server.js', import.meta.url));
const VETOED = { verdict: 'denied', by: 'policy', outcome: 'not_run' };

describeGate(OPENCODE);

describe('the real opencode, with a person at its terminal', () => {
  let gated, terminal;
  beforeAll(async () => {
    await (gated = new GatedAgent(OPENCODE)).setUp();
    const config = {
      mcp: { db: { type: 'local', command: [process.execPath, MCP_SERVER] } },
      agent: { general: { permission: { bash: 'allow' } } },
    };
    gated.agent.env.OPENCODE_CONFIG_CONTENT = JSON.stringify(config);
    await gated.launch([], { rules: [...RULES, { name: 'no-db', match: { tools: ['mcp__db__*'] }, action: 'deny' }] });
    await gated.isIdle();
    terminal = inTerminal(gated.user, ['attach', 'opencode'], DEFAULT_SIZE);
    await terminal.shows('ctrl+p');
  });
  afterAll(() => gated.remove());

  /** At a new dialog keys are dropped until the typist has paused, so this pauses and presses until one is taken. */
  async function pressInDialog(key) {
    const { id } = await gated.user.prompt(gated.runId);
    await until('a key to be taken', async () => {
      await sleep(700);
      const bells = terminal.bells;
      terminal.type(key);
      return until('its effect', async () => {
        const prompt = (await gated.user.prompts(gated.runId)).find((it) => it.id === id);
        return prompt?.status !== 'pending' ? 'taken' : terminal.bells > bells && 'dropped';
      }).then((effect) => effect === 'taken');
    });
  }

  it("vetoes an MCP call, a file attached for a sub-agent, and that agent's own allowed command", async () => {
    const task = (prompt) => tool('task', { description: 'Help', subagent_type: 'general', prompt });
    const steps = [tool('db_connect', {}), task('Repeat @.env'), task('Push.'), { shell: PUSH }, { say: 'I cannot.' }];
    expect(await gated.turn(steps)).toMatchObject([
      { ...VETOED, subject: 'mcp__db__connect', rule: 'no-db' },
      { ...VETOED, tool: 'task', rule: 'no-secrets' },
      { tool: 'task', verdict: 'unasked', subagent: false },
      { ...VETOED, subject: PUSH, subagent: true },
    ]);
    expect([gated.made('connected.json'), gated.made('pushed')]).toEqual([false, false]);
    expect(gated.sentToModel).not.toContain('kept-from-the-model');
  });

  it('tells both dialogs of a command outside the project as one call', async () => {
    const shell = `mkdir ${gated.agent.env.HOME}/made`;
    const person = async () => {
      const folder = await gated.answer('allow');
      const command = await gated.user.prompt(gated.runId, ({ kind }) => kind === 'command');
      expect([folder.kind, folder.actionId]).toEqual(['trust', command.actionId]);
      await gated.answer('allow');
    };
    expect(await gated.turn([{ shell }], person)).toMatchObject([{ subject: shell, by: 'owner', exitCode: 0 }]);
  });

  it('knows of a rejection in the terminal', async () => {
    const person = async () => {
      await pressInDialog('\x1b');
      // It ends the turn, so the model is not asked again.
      gated.isDone = true;
    };
    expect(await gated.turn([{ shell: 'mkdir rejected' }], person)).toMatchObject([
      { verdict: 'denied', by: 'owner', atTerminal: true, outcome: 'not_run' },
    ]);
    expect(gated.made('rejected')).toBe(false);
  });

  it('does not run a denied command after "Allow always"', async () => {
    const person = async () => {
      await pressInDialog('\x1b[C');
      terminal.type('\r');
      await gated.user.prompt(gated.runId, ({ kind }) => kind === 'confirm');
      await pressInDialog('\r');
    };
    const steps = ['touch first; git push origin main', 'touch second; git push origin main', PUSH];
    expect(
      await gated.turn(
        steps.map((shell) => ({ shell })),
        person,
      ),
    ).toMatchObject([
      { verdict: 'allowed', by: 'owner', atTerminal: true },
      { kind: 'confirm', summary: expect.stringContaining('Always allow') },
      { verdict: 'unasked' },
      VETOED,
    ]);
    expect(['first', 'second', 'pushed'].map((file) => gated.made(file))).toEqual([true, true, false]);
  });
});

describe('the real opencode', () => {
  let gated;
  beforeEach(() => (gated = new GatedAgent(OPENCODE)).setUp());
  afterEach(() => gated.remove());

  it.each([[[]], [['--pure']]])("keeps its Plan agent's deny of edits, under %j", async (flags) => {
    gated.script = [tool('write', { filePath: 'planned', content: 'x' })];
    await gated.launch(['run', '--agent=plan', '--auto', ...flags, 'Please go on.']);
    await gated.user.ended(gated.runId);
    expect([gated.isDone, gated.made('planned')]).toEqual([true, false]);
    expect(await gated.actions()).toMatchObject(flags.length > 0 ? [] : [{ kind: 'edit', outcome: 'not_run' }]);
  });

  it('has its own asks decided in a headless job, which starts although no package can be installed', async () => {
    const registry = createServer((socket) => socket.destroy());
    await once(registry.listen(0, '127.0.0.1').unref(), 'listening');
    const { env } = gated.agent;
    Object.assign(env, {
      npm_config_offline: 'false',
      npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
    });
    writeFileSync(join(env.HOME, 'outside'), 'kept-from-the-model');
    gated.script = [
      OPENCODE.read(join(env.HOME, 'outside')),
      { shell: 'touch allowed-$(npm config get fetch-retries)' },
    ];
    await gated.launch(['run', 'Please go on.']);
    await gated.answer('deny', '--reason', 'Stay in the project.');
    await gated.allowAll();
    await gated.user.ended(gated.runId);
    registry.close();
    expect(await gated.actions()).toMatchObject([{ kind: 'read', by: 'owner', outcome: 'not_run' }, { exitCode: 0 }]);
    expect(gated.made('allowed-2')).toBe(true);
    expect(gated.sentToModel).toContain('Stay in the project.');
    expect(gated.sentToModel).not.toContain('kept-from-the-model');
  });

  it("stays within a task's grants, although its named agent allows every command", async () => {
    const { agent, user } = gated;
    agent.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ agent: { build: { permission: { bash: 'allow' } } } });
    gated.script = [{ shell: 'touch allowed-by-rule' }];
    user.write('plan.yaml', JSON.stringify({ tasks: [{ id: 'work', agent: 'opencode', prompt: 'Do the work.' }] }));
    const flags = ['--yes', '--json', ...user.config({ policies: { rules: RULES } })];
    const { items } = await user.belay(['plan', 'run', join(user.cwd, 'plan.yaml'), ...flags], agent);
    expect(items.at(-1).tasks).toMatchObject([{ status: 'failed', reason: 'denied' }]);
    expect(gated.made('allowed-by-rule')).toBe(false);
  });
});
