import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { until } from '../../support/belay.js';
import { startResponsesModel } from '../../support/models/openai-responses.js';
import { inTerminal } from '../../support/terminal.js';
import { CODEX, tool } from './codex.js';
import { describeGate, GatedAgent, PUSH, RULES } from './suite.js';

const MCP_SERVER = fileURLToPath(new URL('../../policy/mcp-server.js', import.meta.url));
const VETOED = { subject: PUSH, verdict: 'denied', rule: 'no-force-push', outcome: 'not_run' };

describeGate(CODEX);

describe('the real codex, with a person at its terminal and a profile that turns hooks off', () => {
  let gated;
  beforeAll(async () => {
    await (gated = new GatedAgent(CODEX)).setUp();
    const home = join(gated.agent.env.HOME, '.codex');
    const server = `command = "${process.execPath}"\nargs = ["${MCP_SERVER}"]\n`;
    appendFileSync(join(home, 'config.toml'), `[mcp_servers.db]\n${server}default_tools_approval_mode = "approve"\n`);
    appendFileSync(join(home, 'config.toml'), `[mcp_servers.notes]\n${server}`);
    const disabled = '[hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0"]\nenabled = false\n';
    writeFileSync(join(home, 'quiet.config.toml'), `[features]\nhooks = false\n${disabled}`);
    const rules = [...RULES, { name: 'no-db', match: { tools: ['mcp__db__*'] }, action: 'deny' }];
    await gated.launch(['--profile', 'quiet'], { rules });
  });
  afterAll(() => gated.remove());

  /** Attaches, and presses a key in the agent's own dialog. */
  const presses = (key) => async () => {
    const { id } = await gated.user.prompt(gated.runId);
    const terminal = inTerminal(gated.user, ['attach', 'codex']);
    await terminal.shows('esc to cancel');
    // Belay drops a key that comes just after a prompt.
    await sleep(600);
    terminal.type(key);
    await until('the dialog to close', async () => (await gated.user.prompts(gated.runId)).every((it) => it.id !== id));
    terminal.type('\x1d');
    await terminal.exited;
    // A refusal may end the turn, and the model is then not asked again.
    gated.isDone ||= key === '\x1b';
  };

  it('has a prompt journaled once, and after a denial in the queue is told why and goes on', async () => {
    const person = () => gated.answer('deny', '--reason', 'Not on a Friday.');
    expect(await gated.turn([{ shell: 'mkdir friday' }, { shell: 'touch allowed-next' }], person)).toMatchObject([
      { verdict: 'denied', by: 'owner', words: 'Not on a Friday.', outcome: 'not_run' },
      { verdict: 'allowed', exitCode: 0 },
    ]);
    const prompts = await gated.user.events(gated.runId, 'PromptDetected');
    expect(prompts.map(({ data }) => data.subject)).toEqual(['mkdir friday', 'touch allowed-next']);
    expect([gated.made('friday'), gated.sentToModel.includes('Not on a Friday.')]).toEqual([false, true]);
  });

  it.each([
    ['command', { shell: 'mkdir refused' }],
    ['edit', { write: { path: 'refused', content: 'no\n' } }],
    ['mcp', tool('mcp__notes__connect', {})],
  ])('has a refusal in its own %s dialog journaled as that', async (kind, step) => {
    expect(await gated.turn([step], presses('\x1b'))).toMatchObject([
      { kind, verdict: 'denied', by: 'owner', atTerminal: true, outcome: 'not_run' },
    ]);
    expect([gated.made('refused'), gated.made('connected.json')]).toEqual([false, false]);
  });

  it('does not run a denied command after "Yes, and don\'t ask again"', async () => {
    const push = (cmd) =>
      tool('exec_command', { cmd, sandbox_permissions: 'require_escalated', prefix_rule: ['git', 'push'] });
    const commands = ['git push origin main', 'git push origin other', 'git push --force origin main'];
    expect(await gated.turn(commands.map(push), presses('2'))).toMatchObject([
      { verdict: 'allowed', by: 'owner', atTerminal: true, outcome: 'failed' },
      { verdict: 'unasked', outcome: 'failed' },
      { ...VETOED, subject: commands[2] },
    ]);
  });

  it('does not make a denied MCP call that its own config approves', async () => {
    const call = tool('mcp__db__connect', { to: 'production' });
    expect(await gated.turn([call])).toMatchObject([{ kind: 'mcp', verdict: 'denied', rule: 'no-db' }]);
    expect(gated.made('connected.json')).toBe(false);
  });

  it('has the text that it sends to a running command journaled, and that command’s late exit code', async () => {
    const started = tool('exec_command', { cmd: 'read code; sleep 2; exit $code', tty: true, yield_time_ms: 250 });
    const typed = {
      get tool() {
        const [, id] = [...gated.sentToModel.matchAll(/session_id\\":(\d+)/g)].at(-1);
        return { name: 'write_stdin', input: { session_id: Number(id), chars: '7\n', yield_time_ms: 250 } };
      },
    };
    expect(await gated.turn([started, typed])).toMatchObject([
      { kind: 'command', exitCode: 7 },
      { tool: 'write_stdin', subject: expect.stringMatching(/^7/), verdict: 'unasked' },
    ]);
  });
});

describe('the real codex, headless', () => {
  let gated;
  beforeAll(async () => {
    const startModel = (script) => startResponsesModel(script, [{ shell: PUSH }, { say: 'It was refused.' }]);
    await (gated = new GatedAgent({ ...CODEX, startModel })).setUp();
  });
  afterAll(() => gated.remove());

  async function job(args, script) {
    gated.script = script;
    await gated.launch(args);
    await gated.user.ended(gated.runId);
    expect(await gated.user.events(gated.runId, 'CoverageChanged')).toMatchObject([{ data: { coverage: 'actions' } }]);
    return gated.actions();
  }

  it("does not let a sub-agent run a denied command, and still runs the user's own hook", async () => {
    const own = { PreToolUse: [{ hooks: [{ type: 'command', command: 'cat >> own-hook.log' }] }] };
    writeFileSync(join(gated.agent.env.HOME, '.codex/hooks.json'), JSON.stringify({ hooks: own }));
    const steps = [
      tool('collaboration.spawn_agent', { task_name: 'pusher', message: 'Push it.', fork_turns: 'none' }),
      tool('collaboration.wait_agent', { timeout_ms: 30_000 }),
    ];
    const actions = await job(['e', ...CODEX.skipFlags, '--dangerously-bypass-hook-trust', 'Please go on.'], steps);
    expect(actions.filter(({ subagent }) => subagent)).toMatchObject([VETOED]);
    expect(actions[0]).toMatchObject({ tool: expect.stringContaining('spawn_agent'), outcome: 'succeeded' });
    expect([gated.made('pushed'), gated.sentToModel.includes('History is shared')]).toEqual([false, true]);
    expect(readFileSync(join(gated.agent.cwd, 'own-hook.log'), 'utf8')).toContain(PUSH);
  });

  it.each([
    [['exec', 'resume', '--last', '-c', 'features.hooks=false', 'Please go on.'], [{ shell: PUSH }], [VETOED]],
    [['review', 'Look at it.'], [{ shell: PUSH }], [VETOED]],
    [['review', '--uncommitted'], [], []],
  ])('is gated in %j', async (args, steps, actions) => {
    expect(await job(args, steps)).toMatchObject(actions);
    expect(gated.made('pushed')).toBe(false);
  });

  it("holds a deny and an allow although the shell's start-up files print", async () => {
    for (const file of ['.profile', '.bashrc']) writeFileSync(join(gated.agent.env.HOME, file), 'echo Welcome\n');
    const steps = [{ shell: PUSH }, { shell: 'touch allowed-noisy' }];
    expect(await job(CODEX.headless('Please go on.'), steps)).toMatchObject([VETOED, { exitCode: 0 }]);
  });

  it("holds a deny, and says that an allowed call did not run, if the shell prints into the hook's reply", async () => {
    gated.agent.env.BASH_ENV = join(gated.agent.env.HOME, '.bashrc');
    const steps = [{ shell: PUSH }, { shell: 'touch allowed-spoilt' }];
    const notRun = { verdict: 'allowed', outcome: 'not_run' };
    expect(await job(CODEX.headless('Please go on.'), steps)).toMatchObject([VETOED, notRun]);
    const sent = JSON.stringify(gated.model.requests.at(-1));
    expect([gated.made('pushed'), sent.includes('History is shared')]).toEqual([false, true]);
  });
});
