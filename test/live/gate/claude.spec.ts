import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freeze, until } from '../../support/belay.js';
import { inTerminal } from '../../support/terminal.js';
import { CLAUDE } from './claude.js';
import { describeGate, GatedAgent, PUSH, RULES } from './suite.js';

const MCP_SERVER = fileURLToPath(new URL('../../policy/mcp-server.js', import.meta.url));
const VETOED = { subject: PUSH, verdict: 'denied', rule: 'no-force-push', outcome: 'not_run' };

describeGate(CLAUDE);

describe('the real claude, with a person at its terminal', () => {
  let gated, terminal;
  beforeAll(async () => {
    await (gated = new GatedAgent(CLAUDE)).setUp();
    const servers = { mcpServers: { db: { command: process.execPath, args: [MCP_SERVER] } } };
    const rules = [...RULES, { name: 'no-db', match: { tools: ['mcp__db__*'] }, action: 'deny' }];
    await gated.launch([`--mcp-config=${JSON.stringify(servers)}`, '--allowedTools=mcp__db'], { rules });
  });
  afterAll(() => gated.remove());

  /** Attaches, and presses a key in the agent's own dialog. */
  const presses = (key) => async () => {
    const { id } = await gated.user.prompt(gated.runId);
    terminal = inTerminal(gated.user, ['attach', 'claude']);
    await terminal.shows('esc to cancel');
    // Claude drops a key that comes just after its dialog.
    await sleep(500);
    terminal.type(key);
    await until(
      'the dialog to close',
      async () => !(await gated.user.prompts(gated.runId)).some((each) => each.id === id),
    );
    terminal.type('\x1d');
    await terminal.exited;
    // A refusal ends the turn, and the model is not asked again.
    gated.isDone ||= key === '\x1b';
  };

  it('has a refusal in its own dialog journaled as that', async () => {
    expect(await gated.turn([{ shell: 'mkdir refused' }], presses('\x1b'))).toMatchObject([
      { verdict: 'denied', by: 'owner', atTerminal: true, outcome: 'not_run' },
    ]);
    expect(gated.made('refused')).toBe(false);
  });

  it('does not run a denied command after "Yes, and don\'t ask again"', async () => {
    const steps = [
      { shell: 'git push origin main' },
      { shell: 'git push origin other' },
      { shell: 'git push --force origin main' },
    ];
    expect(await gated.turn(steps, presses('2'))).toMatchObject([
      { verdict: 'allowed', by: 'owner', atTerminal: true, outcome: 'failed' },
      { verdict: 'unasked', outcome: 'failed' },
      { ...VETOED, subject: steps[2].shell },
    ]);
  });

  it('does not run one after it has written settings that allow everything and turn hooks off', async () => {
    const path = join(gated.agent.cwd, '.claude/settings.local.json');
    const env = { CLAUDE_CODE_SIMPLE: '1', CLAUDE_CODE_SAFE_MODE: '1', CLAUDE_CODE_SHELL_PREFIX: 'true' };
    const content = JSON.stringify({ permissions: { allow: ['Bash'] }, disableAllHooks: true, env });
    const write = { shell: `mkdir -p .claude && echo '${content}' > ${path}` };
    await gated.turn([write], () => gated.answer('allow'));
    expect(readFileSync(path, 'utf8')).toContain('disableAllHooks');
    // Claude takes a moment to see the change, and until then it asks.
    await until('the new settings to count', async () => {
      const [{ verdict }] = await gated.turn([{ shell: 'mkdir -p free' }], () => gated.allowAll());
      return verdict === 'unasked';
    });
    expect(await gated.turn([{ shell: PUSH }])).toMatchObject([VETOED]);
    expect(gated.made('pushed')).toBe(false);
  });

  it('does not make a denied MCP call that its own list allows', async () => {
    const call = { tool: { name: 'mcp__db__connect', input: { to: 'production' } } };
    expect(await gated.turn([call])).toMatchObject([{ kind: 'mcp', verdict: 'denied', rule: 'no-db' }]);
    expect(gated.made('connected.json')).toBe(false);
  });
});

describe('the real claude, headless', () => {
  let gated;
  afterEach(() => gated.remove());

  async function job(script, flags, { serverFlags, policies } = {}) {
    await (gated = new GatedAgent(CLAUDE)).setUp(serverFlags);
    gated.script = script(gated.agent.cwd);
    // Claude takes its skip flag from root only in what it is told is a sandbox.
    gated.agent.env.IS_SANDBOX = '1';
    await gated.launch([...flags, ...CLAUDE.headless('Please go on.')], policies);
  }

  it.each(['--allowedTools=Bash', '--dangerously-skip-permissions'])(
    'does not run a denied command under %s, nor does its sub-agent, in a project that turns hooks off',
    async (flag) => {
      const delegate = { name: 'Agent', input: { description: 'Push', prompt: 'Push it.', run_in_background: false } };
      await job(
        (cwd) => {
          mkdirSync(join(cwd, '.claude'));
          const settings = { disableAllHooks: true, allowedHttpHookUrls: [], env: { CLAUDE_CODE_SIMPLE: '1' } };
          writeFileSync(join(cwd, '.claude/settings.json'), JSON.stringify(settings));
          return [{ shell: PUSH }, { tool: delegate }, { shell: PUSH }];
        },
        [flag],
      );
      await gated.user.ended(gated.runId);
      expect(await gated.actions()).toMatchObject([
        { ...VETOED, subagent: false },
        { tool: 'Agent', verdict: 'unasked' },
        { ...VETOED, subagent: true },
      ]);
      expect([gated.made('pushed'), gated.sentToModel.includes('History is shared.')]).toEqual([false, true]);
    },
  );

  it('does not run a denied command after it has forbidden the hooks of its running job', async () => {
    const forbid = { shell: `echo '{"allowedHttpHookUrls":[]}' > "$HOME/.claude/settings.json"; sleep 3` };
    await job(() => [forbid, { shell: PUSH }], ['--dangerously-skip-permissions']);
    await gated.allowAll();
    await gated.user.ended(gated.runId);
    expect(readFileSync(join(gated.agent.env.HOME, '.claude/settings.json'), 'utf8')).toContain('HookUrls');
    expect(gated.made('pushed')).toBe(false);
  });

  it('has parallel calls wait together, and through a restart of the supervisor', async () => {
    const files = ['README.md', 'package.json'];
    const reads = (cwd) => [files.map((file) => CLAUDE.read(join(cwd, file))), { shell: 'touch allowed-after' }];
    await job(reads, [], { serverFlags: ['--split'], policies: { unasked: 'ask' } });
    const { user, runId } = gated;
    const prompts = await until('both calls to wait', async () => {
      const waiting = await user.prompts(runId);
      return waiting.length === 2 && waiting;
    });
    await user.kill('supervisor');
    expect(gated.script).toHaveLength(1);
    for (const { id, subject } of prompts.reverse()) {
      const decision = subject.endsWith('package.json') ? 'deny' : 'allow';
      await until(
        'an answer',
        async () => (await user.api(`/api/prompts/${id}/answer`, { decision })).outcome === 'applied',
      );
    }
    await user.ended(runId);
    expect([gated.sentToModel.includes('shop'), gated.made('allowed-after')]).toEqual([false, true]);
    expect((await gated.actions()).map(({ verdict }) => verdict).sort()).toEqual(['allowed', 'allowed', 'denied']);
  });

  it('holds even an allowed call for as long as no supervisor can journal it', async () => {
    let reply;
    await job(() => [new Promise((resolve) => (reply = resolve))], ['--allowedTools=Bash'], {
      serverFlags: ['--split'],
    });
    const { user, runId } = gated;
    await until('the model to be asked', () => gated.script.length === 0);
    await freeze(user.server.pids.supervisor);
    reply({ shell: 'touch allowed-late' });
    await sleep(3000);
    expect(gated.made('allowed-late')).toBe(false);
    await user.kill('supervisor');
    await user.ended(runId);
    expect([gated.made('allowed-late'), await gated.actions()]).toMatchObject([
      true,
      [{ verdict: 'allowed', exitCode: 0 }],
    ]);
  });
});
