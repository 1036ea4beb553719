import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SHAPES, until, useInstallation } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { prepareClaude } from '../support/real-agent.js';

const RULES = [
  { name: 'forbidden', match: { commands: ['touch denied*'] }, action: 'deny' },
  { name: 'harmless', match: { commands: ['touch by-policy'] }, action: 'allow' },
];

describe.each(SHAPES)('the real Claude Code, $shape', ({ flags }) => {
  const user = useInstallation();
  let model, claude;
  afterEach(async () => {
    await model.close();
    claude.remove();
  });

  it('runs what the policy or a person allows, and not what either denies', async () => {
    const commands = ['touch by-policy', 'touch by-person', 'touch by-policy && touch denied', 'touch refused'];
    model = await startAnthropicModel([...commands.map((shell) => ({ shell })), { say: 'Done.' }]);
    claude = prepareClaude(model);
    const exists = (name) => existsSync(join(claude.cwd, name));
    await user.up(flags);
    const runId = await user.start(claude.argv, user.config({ policies: { rules: RULES } }), claude);

    await user.agent(runId, ({ activity }) => activity === 'idle');
    expect((await user.json('send', 'claude', 'Please begin.')).items).toMatchObject([{ outcome: 'applied' }]);

    const asked = await user.prompt(runId);
    expect(asked).toMatchObject({
      kind: 'command',
      subject: 'touch by-person',
      exact: true,
      decisions: ['allow', 'deny'],
    });
    expect([exists('by-policy'), exists('by-person')]).toEqual([true, false]);
    expect((await user.json('allow', asked.id)).items).toMatchObject([{ outcome: 'applied' }]);

    const last = await user.prompt(runId, ({ subject }) => subject === 'touch refused');
    await user.json('deny', last.id);
    await until(
      'the last denial to reach the agent',
      async () => (await user.events(runId, 'ActivityChanged')).at(-1).data.activity === 'idle',
    );
    await user.json('end', runId);

    expect(['by-policy', 'by-person', 'denied', 'refused'].filter(exists)).toEqual(['by-policy', 'by-person']);
    const decisions = (await user.events(runId, 'DecisionMade')).map(({ data }) => [data.decision, data.by, data.rule]);
    expect(decisions).toEqual([
      ['allow', 'policy', 'harmless'],
      ['allow', 'human', null],
      ['deny', 'policy', 'forbidden'],
      ['deny', 'human', null],
    ]);
  });
});
