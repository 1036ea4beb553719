import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { allow, deny } from '../../libs/domain/test/policy.js';
import { BELAY, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';

const user = useInstallation();
const withRules = (...rules) => user.config({ policies: { rules } });
const answering = (question, action = 'allow') => ({ name: question, match: { questions: [`${question}*`] }, action });

describe('belay policy check', () => {
  it('explains each part in words, and exits 0 for a deny', async () => {
    const { code, stdout } = await user.belay([
      'policy',
      'check',
      ...withRules(deny('rm *'), allow('ls *')),
      'ls && make; rm a',
    ]);
    expect(code).toBe(0);
    expect(stdout.split('\n')).toEqual([
      'deny (rule deny rm *)',
      '  ls    allow (rule allow ls *)',
      '  make  ask: No rule covers this.',
      '  rm a  deny (rule deny rm *)',
      '',
    ]);
  });

  it("reads JSON strings from stdin, under the repository's config too", async () => {
    user.write('.belay.yaml', JSON.stringify({ policies: { rules: [deny('pwd'), allow('make')] } }));
    const input = '\uFEFF"ls"\r\n\r\n"pwd"\n"make"';
    const { items, stderr } = await user.belay(['policy', 'check', '--json', ...withRules(allow('ls', 'pwd'))], {
      input,
    });
    expect(items.map(({ action }) => action)).toEqual(['allow', 'deny', 'ask']);
    expect(stderr).toContain('policies.rules[1] is ignored');
  });

  it('names a line that is no JSON string, and a key that is no key', async () => {
    expect(await user.belay(['policy', 'check'], { input: '"ls"\nls\n' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Line 2'),
    });
    expect(await user.json('policy', 'check', 'ls', ...user.config('policy: {}'))).toMatchObject({
      code: 2,
      error: 'config_invalid',
    });
  });
});

it('belay init writes a working config for the agents on PATH, and never overwrites one', async () => {
  mkdirSync(join(user.root, 'bin'));
  writeFileSync(join(user.root, 'bin/aider'), '', { mode: 0o755 });
  const path = join(user.root, '.config/belay/config.yaml');
  const { items } = await user.belay(['init', '--json'], { env: { ...user.env, PATH: join(user.root, 'bin') } });
  expect(items).toEqual([{ path, agents: ['aider'] }]);
  expect((await user.json('policy', 'check', 'git status | head')).items).toMatchObject([{ action: 'allow' }]);
  const inline = async (flag) => (await user.json('policy', 'check', flag, 'node -e 1')).items[0].action;
  expect([await inline('--sandbox'), await inline('--no-sandbox')]).toEqual(['allow', 'ask']);

  const written = readFileSync(path, 'utf8');
  expect(JSON.parse(readFileSync(/\$schema=(.*)/.exec(written)[1], 'utf8')).title).toBe('Belay configuration');
  expect(await user.json('init')).toMatchObject({ code: 1, error: 'config_exists' });
  expect(readFileSync(path, 'utf8')).toBe(written);
});

it('belay policy import prints a config that loads, and says what it left out', async () => {
  user.write('settings.json', '\uFEFF{"permissions": {"deny": ["Bash(git push:*)"], "allow": ["WebSearch"]}}\r\n');
  const { stdout, stderr } = await user.belay(['policy', 'import', 'settings.json']);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('# - WebSearch'),
    expect.stringContaining('Not carried over: 1'),
  ]);
  expect((await user.json('policy', 'check', 'git push', ...user.config(stdout))).items).toMatchObject([
    { action: 'deny' },
  ]);
});

it('belay policy reload changes the policy of a live run, unless the file is broken', async () => {
  await user.up();
  const runId = await user.script('read -p "First? [y/N] " a; read -p "Second? [y/N] " b; echo $a$b > answers');
  const first = await user.prompt(runId);

  expect(await user.json('policy', 'reload', ...user.config('policies: ['))).toMatchObject({
    code: 2,
    error: 'config_invalid',
  });
  expect((await user.json('policy', 'reload', ...withRules(answering('Second')))).items).toMatchObject([{ runId }]);
  await user.json('deny', first.id);

  const reloads = (await user.ended(runId)).filter(({ type }) => type === 'PolicyReloaded');
  expect(reloads).toMatchObject([{ data: { actor: { role: 'operator' }, policy: { rules: [{ name: 'Second' }] } } }]);
  expect(user.file('answers')).toBe('ny\n');
});

it('belay policy backtest shows changed verdicts, marks redacted ones, and suggests a rule', async () => {
  await user.up();
  const questions = ['Deploy?', 'Retry?', 'Use token=abc123 ?', 'Retry?'];
  const runId = await user.script(
    questions.map((text) => `read -p "${text} [y/N] " a`).join(';'),
    withRules(answering('Deploy')),
  );
  const answered = [];
  while (answered.length < 3) {
    answered.push(
      (await user.prompt(runId, ({ id, evaluation }) => !answered.includes(id) && !evaluation.automatic)).id,
    );
    await user.json('allow', answered.at(-1));
  }
  await user.ended(runId);

  const { items } = await user.json('policy', 'backtest', 'last', ...withRules(answering('Deploy', 'deny')));
  expect(items).toMatchObject([
    { subject: 'Deploy? [y/N]', changed: true, redacted: false, before: { action: 'allow' }, action: 'deny' },
    { subject: 'Use token=[REDACTED] ? [y/N]', changed: false, redacted: true, personChose: 'allow' },
    { type: 'suggestion', approvals: 2, match: { questions: ['Retry? [y/N]'] } },
  ]);
});

it('belay policy backtest shows which unasked calls would now be held, as policy check foretells', async () => {
  await user.up();
  await user.ended(await user.start(fakeClaude(user, ['true', 'ls', 'pwd']), withRules(allow('true'))));
  const stricter = withRules(deny('ls *'));
  expect((await user.json('policy', 'backtest', 'last', ...stricter)).items).toMatchObject([
    { subject: 'ls', asked: false, changed: true, action: 'deny' },
  ]);
  const { items } = await user.belay(['policy', 'check', '--json', ...stricter], { input: '"ls"\n"pwd"' });
  expect(items.map(({ runsUnasked }) => runsUnasked)).toEqual([false, true]);
});

it("an agent cannot approve another's prompt with what it inherits", async () => {
  await user.up();
  const waiting = await user.script('read -p "Deploy? [y/N] " a');
  const { id } = await user.prompt(waiting);
  await user.ended(await user.script(`node ${BELAY} allow ${id}; echo $? > status`));
  expect(user.file('status')).toBe('1\n');
  expect(await user.events(waiting, 'DecisionMade')).toEqual([]);
});
