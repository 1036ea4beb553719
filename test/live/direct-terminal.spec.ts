import { until } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const gated = new GatedAgent(CLAUDE);
beforeAll(() => gated.setUp());
afterAll(() => gated.remove());

it('gives the real Claude its Shift-Enter in a kitty terminal, and the shell back at Ctrl-Z', async () => {
  const { user, agent } = gated;
  const env = { ...agent.env, TERM: 'xterm-kitty' };
  const options = { cwd: agent.cwd, env, inShell: true, answers: { '\x1b[?u': '\x1b[?0u' } };
  const shell = inTerminal(user, ['run', '--', ...agent.argv], options);
  const keyboardAskedFor = () =>
    shell.bytes
      .match(/\x1b\[[<>]\d*u/g)
      ?.at(-1)
      .includes('>');
  await until('the keyboard protocol', keyboardAskedFor);
  gated.runId = (await user.api('/api/runs'))[0].runId;
  await gated.isIdle();
  shell.type('first');
  await shell.shows('first');
  shell.type('\x1b[13;2u');

  shell.type('\x1b[122;5u');
  await shell.shows('Stopped');
  expect(keyboardAskedFor()).toBe(false);
  shell.type('fg\r');
  await until('the keyboard protocol', keyboardAskedFor);
  shell.type('second');
  await shell.shows('second');
  shell.type('\r');
  await shell.shows('Done.');
  expect(gated.sentToModel).toContain(String.raw`first\nsecond`);

  shell.type('\x1b[93;5u');
  await shell.shows('Detached');
  expect(keyboardAskedFor()).toBe(false);
  shell.type('exit\r');
  await shell.exited;
});
