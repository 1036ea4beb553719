import { BASH, clock, firstRequest, prepare, requests, runHook } from '../../test/launch.js';

const hookOf = ({ argv }) => JSON.parse(/command=("(?:[^"\\]|\\.)*"),timeout/.exec(argv.join(' '))[1]);

it('is handed over to its own dialog after two seconds, whose subject is still known', async () => {
  const printed = runHook(hookOf(await prepare('codex')), BASH);
  const held = await firstRequest();
  clock.advanceTo(2000);
  expect(await printed).toBe('{}');
  expect([...requests].map(({ question, reply }) => [question.subject, reply])).toEqual([['touch a', undefined]]);
  expect(await held.reply('allow', 1000)).toBe('none');
});

it('gets no decision when Belay is gone', async () => {
  const launch = await prepare('codex');
  const printed = runHook(hookOf(launch), BASH);
  await firstRequest();
  launch.close();
  expect(await printed).not.toContain('decision');
});

it('leaves a request to reach a host to its dialog, so that a rule for the command cannot allow it', async () => {
  const tool_input = { command: 'npm test', description: 'network-access example.com' };
  expect(await runHook(hookOf(await prepare('codex')), { tool_name: 'Bash', tool_input })).toBe('{}');
  expect(requests.size).toBe(0);
});

it('has every path of a patch judged', async () => {
  const command =
    '*** Begin Patch\n*** Update File: a\n*** Move to: /etc/b\n+*** Add File: text\n *** Delete File: ../c\n*** End Patch';
  void runHook(hookOf(await prepare('codex')), { tool_name: 'apply_patch', cwd: '/p', tool_input: { command } });
  expect((await firstRequest()).question).toMatchObject({ kind: 'edit', subject: '/p/a\n/etc/b\n/p/../c' });
});
