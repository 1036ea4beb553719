import { CLAUDE } from './claude.js';
import { GatedAgent, RULES } from './suite.js';

const FREEZE = ['sh', '-c', 'if grep -q prod; then echo Production is frozen.; exit 1; fi'];

let gated;
beforeAll(async () => (gated = await new GatedAgent(CLAUDE).setUp()));
afterAll(() => gated.remove());

it('the real claude runs what a gate hook passes, and what it vetoes only if a person allows that', async () => {
  const { user, agent } = gated;
  const hooks = [{ name: 'freeze', event: 'before_allow', command: FREEZE }];
  gated.runId = await user.start(agent.argv, user.config({ policies: { rules: RULES }, hooks }), agent);
  const steps = ['allowed-dev', 'allowed-prod-1', 'allowed-prod-2'].map((file) => ({ shell: `touch ${file}` }));
  const person = async () => {
    expect((await gated.answer('deny')).evaluation.veto).toMatchObject({ output: 'Production is frozen.' });
    await gated.answer('allow');
  };
  expect(await gated.turn(steps, person)).toMatchObject([
    { verdict: 'allowed', by: 'policy', rule: 'checks', exitCode: 0 },
    { verdict: 'denied', by: 'owner', outcome: 'not_run' },
    { verdict: 'allowed', by: 'owner', exitCode: 0 },
  ]);
  expect(steps.map(({ shell }) => gated.made(shell.slice('touch '.length)))).toEqual([true, false, true]);
});
