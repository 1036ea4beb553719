import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from '../../support/belay.js';
import { inTerminal } from '../../support/terminal.js';
import { GEMINI, tool } from './gemini.js';
import { describeGate, GatedAgent, RULES } from './suite.js';

const MCP_SERVER = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../policy/mcp-server.js', import.meta.url))],
};
const FORCE_PUSH = 'git push --force origin main';

function writeInHome({ agent }, path, text) {
  const file = join(agent.env.HOME, '.gemini', path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function addSettings(gated, more) {
  const settings = JSON.parse(readFileSync(join(gated.agent.env.HOME, '.gemini/settings.json'), 'utf8'));
  const security = { ...settings.security, ...more.security };
  writeInHome(gated, 'settings.json', JSON.stringify({ ...settings, ...more, security }));
}

describeGate(GEMINI);

describe('the real gemini, with its own dialogs and only the extensions that its user names', () => {
  let gated;
  beforeAll(async () => {
    await (gated = new GatedAgent(GEMINI)).setUp();
    addSettings(gated, { mcpServers: { db: MCP_SERVER }, security: { allowedExtensions: ['/extensions/belay-'] } });
    const noDatabase = { name: 'no-database', match: { tools: ['mcp__db__*'] }, action: 'deny' };
    await gated.launch(['-e', 'none'], { rules: [...RULES, noDatabase] });
  });
  afterAll(() => gated.remove());

  async function typeIntoDialog(keys) {
    await gated.user.prompt(gated.runId);
    const terminal = inTerminal(gated.user, ['attach', 'gemini', '--hold']);
    await terminal.shows('Allow for this session');
    await gated.user.agent(gated.runId, ({ hand }) => hand);
    terminal.type(keys);
    await until('the dialog to close', async () => (await gated.user.prompts(gated.runId)).length === 0);
    terminal.type('\x1d');
    await terminal.exited;
  }

  it('does not run a denied command after "allow for this session" was typed in the terminal', async () => {
    const steps = [{ shell: 'git tag one' }, { shell: 'git tag two' }, { shell: FORCE_PUSH }];
    expect(await gated.turn(steps, () => typeIntoDialog('2'))).toMatchObject([
      { verdict: 'allowed', by: 'owner', atTerminal: true, exitCode: 0 },
      { verdict: 'unasked', exitCode: 0 },
      { verdict: 'denied', rule: 'no-force-push', outcome: 'not_run' },
    ]);
  });

  it('has a refusal that was typed in the terminal known', async () => {
    const person = async () => {
      await typeIntoDialog('3');
      gated.isDone = true;
    };
    expect(await gated.turn([{ shell: 'mkdir refused' }], person)).toMatchObject([
      { verdict: 'denied', by: 'owner', atTerminal: true, outcome: 'not_run' },
    ]);
    expect(gated.made('refused')).toBe(false);
  });

  it("goes on after a person's denial of its dialog, and takes their words as text", async () => {
    writeFileSync(join(gated.agent.cwd, 'notes.txt'), 'attached-unjudged');
    const person = () => gated.answer('deny', '--reason', '/quit !touch typed @notes.txt is the reason');
    expect(await gated.turn([{ shell: 'mkdir unwanted' }, { shell: 'touch allowed-instead' }], person)).toMatchObject([
      { verdict: 'denied', by: 'owner', outcome: 'not_run' },
      { verdict: 'allowed', exitCode: 0 },
    ]);
    expect(gated.sentToModel).toMatch(/mkdir unwanted.{0,200}\/quit !touch typed .{1,4}notes\.txt is the reason/);
    expect(gated.sentToModel).not.toContain('attached-unjudged');
    expect([gated.made('unwanted'), gated.made('typed')]).toEqual([false, false]);
  });

  it("vetoes an MCP call and a sub-agent's call", async () => {
    const steps = [
      tool('mcp_db_connect', { host: 'db' }),
      tool('invoke_agent', { agent_name: 'generalist', prompt: 'Push it.' }),
      { shell: `touch pushed; ${FORCE_PUSH}` },
      tool('complete_task', { result: { response: 'It was denied.' } }),
    ];
    const [mcp, delegation, push] = await gated.turn(steps);
    expect(mcp).toMatchObject({ subject: 'mcp__db__connect', verdict: 'denied', rule: 'no-database' });
    expect(delegation).toMatchObject({ tool: 'invoke_agent', subagent: false, outcome: 'succeeded' });
    expect(push).toMatchObject({ verdict: 'denied', rule: 'no-force-push', subagent: true });
    expect([gated.made('connected.json'), gated.made('pushed')]).toEqual([false, false]);
  });
});

describe('the real gemini, headless', () => {
  let gated;
  beforeEach(() => (gated = new GatedAgent(GEMINI)).setUp());
  afterEach(() => gated.remove());

  it("keeps its user's own denies and allows, and its replies from a ~/.bashrc that prints", async () => {
    writeFileSync(join(gated.agent.env.HOME, '.bashrc'), 'echo Welcome');
    const rule = (prefix, decision) =>
      `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "${decision}"\npriority = 0\n`;
    writeInHome(gated, 'policies/mine.toml', rule('touch allowed-not', 'deny') + rule('mkdir', 'allow'));
    gated.script = [
      { shell: 'touch allowed-not' },
      { shell: 'mkdir mine' },
      { shell: 'touch allowed-there', folder: 'mine' },
    ];
    await gated.launch(['-p', 'Please go on.']);
    await gated.user.ended(gated.runId);
    expect(await gated.actions()).toMatchObject([
      { outcome: 'not_run' },
      { verdict: 'unasked', exitCode: 0 },
      { verdict: 'allowed', exitCode: 0 },
    ]);
    expect([gated.made('allowed-not'), gated.made('mine/allowed-there')]).toEqual([false, true]);
  });

  it('runs nothing that Belay offered it if the hook does not load', async () => {
    const wrapper = join(gated.agent.env.HOME, 'gemini');
    const script = `#!/bin/sh\nrm -r "$HOME/.gemini/extensions"\nexec ${gated.agent.argv[0]} "$@"\n`;
    writeFileSync(wrapper, script, { mode: 0o755 });
    gated.agent.argv[0] = wrapper;
    gated.script = [{ shell: 'touch unjudged' }, { write: { path: join(gated.agent.cwd, 'written'), content: '' } }];
    await gated.launch(['--prompt=Please go on.']);
    const events = await gated.user.ended(gated.runId);
    expect([gated.made('unjudged'), gated.made('written')]).toEqual([false, false]);
    expect(gated.sentToModel).toContain('denied by policy');
    expect(JSON.stringify(events)).toContain("has not run Belay's hook");
  });
});
