import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { ask, untilEnded } from '../support/gateway.js';

const BACKUP = fileURLToPath(new URL('../fixtures/backups/2.jsonl', import.meta.url));
const user = useInstallation();
const ASKS = 'read -r -p "Build? [y/N] " answer; [ "$answer" = y ]';

const launch = async (cwd, script = ASKS) =>
  (await user.api('/api/runs', { cwd, env: user.env, command: { argv: ['bash', '-c', script] } })).runId;
const isAllowedUnasked = async (runId) => (await user.agent(runId, ({ status }) => status === 'exited')).exitCode === 0;

it('keeps a rule for a repository and its worktrees, beyond its run and in a backup, until it is forgotten', async () => {
  const [tree, inside, impostor] = ['tree', 'project/inside', 'impostor'].map((name) => join(user.root, name));
  execFileSync(
    'sh',
    [
      '-ec',
      `git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a; git worktree add -q ${tree}`,
    ],
    { cwd: user.cwd },
  );
  for (const folder of [inside, impostor]) mkdirSync(folder);
  writeFileSync(join(impostor, '.git'), readFileSync(join(tree, '.git')));
  await user.up(['--split']);
  const first = await launch(tree);
  const { id } = await user.prompt(first);
  expect((await user.belay(['prompts'])).stdout).toContain('│ get a yes to: Build? [y/N]');

  const { token } = await user.api('/api/tokens', { name: 'ann', role: 'operator' });
  const body = { decision: 'allow', remember: 'project' };
  expect((await ask(user.server, token, 'POST', `/api/prompts/${id}/answer`, { body })).code).toBe(
    'remember_forbidden',
  );
  expect((await user.belay(['allow', id, '--remember', 'project'])).stdout).toContain(
    `for the project ${user.cwd}, to get a yes`,
  );
  expect(await isAllowedUnasked(await launch(inside))).toBe(true);
  await user.prompt(await launch(impostor));

  const live = await launch(user.cwd, `${ASKS}; touch asked; until [ -e again ]; do sleep 0.05; done; ${ASKS}`);
  await until('its first answer', () => user.file('asked') !== undefined);
  await user.json('backup', 'saved');
  const [rule] = (await user.json('policy', 'remembered')).items;
  expect(rule).toMatchObject({ scope: 'project', match: { questions: ['Build? [y/N]'] }, by: 'owner' });
  expect((await ask(user.server, token, 'POST', `/api/policy/remembered/${rule.id}/forget`)).json).toEqual(rule);
  user.write('again');
  expect((await user.prompt(live)).evaluation.reason).toBe('default_action');
  expect(await user.events(live, 'RuleForgotten')).toMatchObject([{ data: { actor: { name: 'ann' } } }]);

  const elsewhere = ['--data', join(user.root, 'restored')];
  await user.json('restore', 'saved', ...elsewhere);
  expect((await user.json('policy', 'remembered', ...elsewhere)).items).toEqual([rule]);
});

it('lets an operator remember for a run, and for a project if the config says so, and allows nothing by a damaged store', async () => {
  await user.up(user.config({ gateway: { operators_remember: true } }));
  const { token } = await user.api('/api/tokens', { name: 'ann', role: 'operator' });
  const remember = async (runId, scope) => {
    const path = `/api/prompts/${(await user.prompt(runId)).id}/answer`;
    return ask(user.server, token, 'POST', path, { body: { decision: 'allow', remember: scope } });
  };
  const [one, other] = [await launch(user.cwd, `${ASKS}; exec cat`), await launch(user.cwd)];
  const [forRun] = (await remember(one, 'run')).json.remembered;
  const [forProject] = (await remember(other, 'project')).json.remembered;
  await until('both to be listed', async () => (await user.api('/api/policy/remembered')).length === 2);
  expect(await user.api('/api/policy/remembered')).toEqual([forRun, forProject]);
  expect((await user.json('policy', 'forget', forRun.id)).items).toEqual([forRun]);
  expect((await user.json('policy', 'forget', forRun.id)).error).toBe('rule_unknown');

  writeFileSync(join(user.data, 'remembered.json'), '{"version": 1, "rules": [');
  const third = await launch(user.cwd);
  expect((await remember(third, 'project')).code).toBe('rules_unavailable');
  expect(await user.prompts(third)).toHaveLength(1);
});

it('counts remembered rules in a check and a backtest, in their own project only', async () => {
  await user.up();
  const steps = ['touch a', 'touch a', 'touch b', 'touch b'];
  const config = user.config({ policies: { unasked: 'ask' } });
  const runId = await user.start(fakeClaude(user, steps), config);
  for (const [subject, remember] of Object.entries({ 'touch a': 'project', 'touch b': 'run' })) {
    const { id } = await user.prompt(runId, (prompt) => prompt.subject === subject);
    await user.api(`/api/prompts/${id}/answer`, { decision: 'allow', remember });
  }
  await untilEnded(user, runId);

  const verdicts = async (cwd) => [
    (await user.belay(['policy', 'check', '--json', 'touch a'], { cwd })).items[0].reason,
    (await user.api('/api/policy/check', { command: 'touch a', cwd })).reason,
  ];
  expect(await verdicts(user.cwd)).toEqual(['remembered', 'remembered']);
  expect(await verdicts(user.root)).toEqual(['default_action', 'default_action']);
  const changes = async () =>
    (await user.json('policy', 'backtest', runId, ...config)).items.map((each) => [each.subject, each.action]);
  expect(await changes()).toEqual([['touch a', 'allow']]);
  const [{ id }] = await user.api('/api/policy/remembered');
  await user.api(`/api/policy/remembered/${id}/forget`, {});
  expect(await changes()).toEqual([['touch a', 'ask']]);
});

it('restores the rules of a backup in format 2, and forgets one with no server up', async () => {
  await user.json('restore', BACKUP);
  const [{ id, match }] = (await user.json('policy', 'remembered')).items;
  expect(match).toEqual({ questions: ['Build? [y/N]'] });
  expect((await user.json('policy', 'forget', id)).code).toBe(0);
  expect((await user.json('policy', 'remembered')).items).toEqual([]);
});
