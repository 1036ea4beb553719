import { DEFAULT_SIZE } from '#domain/launch';
import { until } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const gated = new GatedAgent(CLAUDE);
beforeAll(() => gated.setUp());
afterAll(() => gated.remove());

it('takes a denial and its reason in a terminal attached to the real Claude, whose screen then comes back', async () => {
  await gated.launch([], { rules: [{ name: 'careful', match: { commands: ['touch *'] }, action: 'ask' }] });
  await gated.isIdle();
  const terminal = inTerminal(gated.user, ['attach', 'claude'], DEFAULT_SIZE);
  const person = async () => {
    await terminal.shows('│ touch a');
    await terminal.shows('2s ago');
    terminal.type('r');
    await terminal.shows('tell the agent:');
    terminal.type('Not today.\r');
  };
  expect(await gated.turn([{ shell: 'touch a' }], person)).toMatchObject([{ verdict: 'denied', by: 'owner' }]);
  await terminal.shows('Done.');
  const recorded = async () => (await gated.user.belay(['replay', 'last', '--screen', 'claude'])).stdout;
  const words = (screen) => screen.replaceAll(/\s+/g, ' ').trim();
  await until("Claude's own screen", async () => words(await recorded()) === words(terminal.text()));
  expect([gated.made('a'), gated.sentToModel.includes('Not today.')]).toEqual([false, true]);
  terminal.type('\x1d');
  expect(await terminal.exited).toBe(0);
});
