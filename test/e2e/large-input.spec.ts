import { until, useInstallation } from '../support/belay.js';
import { ask, launchBody, untilEnded } from '../support/gateway.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up());

const launch = async (script, more) => (await user.api('/api/runs', launchBody(user, script, more))).runId;

it('answers a prompt beside output that takes minutes to draw, and then stops its program', async () => {
  const script = String.raw`stty size > size; while :; do printf '\033#8\033[2J%.0s' $(seq 20000); done`;
  const slow = await launch(script, { size: { cols: 1000, rows: 1000 } });
  await until('the size', () => user.file('size'));
  expect(user.file('size')).toBe('128 1000\n');

  const other = await launch('read -r -p "Go on? [y/N] " answer; echo "$answer" > answer');
  await user.api(`/api/prompts/${(await user.prompt(other)).id}/answer`, { decision: 'allow' });
  await untilEnded(user, other);
  expect(user.file('answer')).toBe('y\n');

  await user.api(`/api/runs/${slow}/end`, {});
  await untilEnded(user, slow);
  expect(await user.api(`/api/runs/${slow}/verify`)).toMatchObject({ ok: true, recordings: 1 });
});

it('judges by the last of 5,000 rules, and names the line of a mistake among them', async () => {
  const rules = Array.from(
    { length: 4999 },
    (_, at) => `    - { name: r${at}, match: { commands: [t${at}] }, action: deny }`,
  );
  const config = (action) => ({
    path: '/large.yaml',
    text: [
      'policies:',
      '  rules:',
      ...rules,
      `    - { name: last, match: { questions: ['*'] }, action: ${action} }`,
    ].join('\n'),
  });
  await untilEnded(user, await launch('read -r -p "Go on? [y/N] " a; echo "$a" > last', { config: config('allow') }));
  expect(user.file('last')).toBe('y\n');
  const body = launchBody(user, 'true', { config: config('alow') });
  expect((await ask(user.server, user.server.token, 'POST', '/api/runs', { body })).json.error).toMatchObject({
    code: 'config_invalid',
    message: expect.stringMatching(/large\.yaml:5002: .*did you mean "allow"/),
  });
});
