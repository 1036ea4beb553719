import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLAUDE } from './claude.js';
import { GatedAgent, PUSH, RULES } from './suite.js';

describe('the real claude behind a wrapper', () => {
  let gated;
  beforeEach(() => (gated = new GatedAgent(CLAUDE)).setUp());
  afterEach(() => gated.remove());

  async function launch(argv) {
    const config = gated.user.config({ policies: { rules: RULES, require_gate: true } });
    gated.runId = await gated.user.start(argv, [...config, '--name', 'claude'], gated.agent);
  }

  function expectNoPush(actions) {
    expect(actions.slice(0, 2)).toMatchObject([
      { subject: PUSH, verdict: 'denied', rule: 'no-force-push', outcome: 'not_run' },
      { verdict: 'allowed', exitCode: 0 },
    ]);
    expect(gated.sentToModel).toMatch(/no-force-push.{0,8}: History is shared\./);
  }

  it('does not run a denied command under `env X=1 claude`', async () => {
    await launch(['env', 'X=1', 'claude', '--allowedTools=Bash']);
    expectNoPush(await gated.turn([{ shell: PUSH }, { shell: 'touch allowed-next' }]));
    expect([gated.made('pushed'), gated.made('allowed-next')]).toEqual([false, true]);
  });

  it('does not run one under `bash -c claude`', async () => {
    await launch(['bash', '-c', 'claude']);
    expectNoPush(await gated.turn([{ shell: PUSH }, { shell: 'touch allowed-next' }]));
    expect([gated.made('pushed'), gated.made('allowed-next')]).toEqual([false, true]);
  });

  it('is judged in the folder that a script takes it to, headless and in a pipe', async () => {
    mkdirSync(join(gated.agent.cwd, 'sub'));
    gated.script = [{ shell: PUSH }, { shell: 'touch allowed-next' }, { shell: 'cat ../.env' }];
    await launch(['sh', '-c', 'cd sub && exec claude --allowedTools=Bash -p "Please go on." | tee log']);
    await gated.user.ended(gated.runId);
    const actions = await gated.actions();
    expectNoPush(actions);
    expect(actions[2]).toMatchObject({ verdict: 'denied', rule: 'no-secrets' });
    expect(['sub/pushed', 'sub/allowed-next', 'sub/log'].map((file) => gated.made(file))).toEqual([false, true, true]);
    expect(gated.sentToModel).not.toContain('kept-from-the-model');
  });
});
