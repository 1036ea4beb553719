import { judge } from './judge.js';
import { ISOLATION, PlanScenario, task } from '../../test/plan-scenario.js';
import { asking, policyOf, resolvedPathsFor, verdictOn } from '../../test/policy.js';
import { ANN } from '../../test/scenario.js';
import { configFoldersOf, GRANTS, planWrites } from '../grants.js';
import { policyOfTask } from './task-policy.js';

const KINDS = ['command', 'read', 'edit', 'write', 'fetch', 'mcp'];
const GENEROUS = {
  rules: [
    { name: 'commands', match: { commands: ['*'] }, action: 'allow' },
    { name: 'files', match: { paths: ['/**'] }, action: 'allow' },
  ],
};
const bounded = (grants, isolation = null, policies = GENEROUS) =>
  policyOfTask(policyOf(policies), { tasks: [{ id: 'a', grants }], isolation }, 'a');
const SUBJECTS = { command: 'make', fetch: 'https://example.com/', mcp: 'server/tool' };
const denied = (policy) =>
  KINDS.filter((kind) => verdictOn(policy, asking(kind, SUBJECTS[kind] ?? 'file')).action === 'deny');

it.each([
  [[], KINDS],
  [['read'], ['command', 'edit', 'write', 'fetch', 'mcp']],
  [['edit'], ['command', 'read', 'fetch', 'mcp']],
  [GRANTS, []],
])('with the grants %j the policy denies %j, whatever its rules allow', (grants, kinds) => {
  expect(denied(bounded(grants))).toEqual(kinds);
});

it('a grant allows nothing by itself', () => {
  expect(verdictOn(bounded(GRANTS, null, {}), 'make').action).toBe('ask');
});

it.each([
  ['cat README.md', 'allow'],
  ['cd src && sed -n 1,20p a | nl && git grep b', 'allow'],
  ['sed -i s/a/b/ c', 'deny'],
  ['git worktree add a', 'deny'],
  ['cat README.md > copy', 'deny'],
  ['git status && rm x', 'deny'],
  ['$(which ls)', 'deny'],
])('a read grant never becomes a write grant: %j gets %s', (command, action) => {
  expect(verdictOn(bounded(['read']), command).action).toBe(action);
});

it('a read grant denies a command that could not be read exactly', () => {
  expect(verdictOn(bounded(['read']), asking('command', 'rm -r', { exact: false })).action).toBe('deny');
});

it('neither a reloaded policy nor a retry widens a grant', () => {
  const run = new PlanScenario([task('a')]);
  run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf(GENEROUS), tightened: [] });
  run.stalls();
  expect([run.task().attempts, denied(run.session().policy)]).toEqual([
    2,
    ['command', 'edit', 'write', 'fetch', 'mcp'],
  ]);
});

it.each(GRANTS.map((grant) => [grant, !['read', 'fetch'].includes(grant)]))(
  'a plan with one task that may %s needs a worktree and approval: %s',
  (grant, writes) => {
    expect(planWrites({ tasks: [{ grants: ['read'] }, { grants: [grant] }] })).toBe(writes);
  },
);

describe('in a worktree', () => {
  it.each([
    ['/repo', '/repo/src/a.ts', 'deny'],
    ['/repo', '/repo/.git/hooks/pre-commit', 'deny'],
    ['/repo', '/trees/1/../../repo/a.ts', 'deny'],
    ['/my [old] {repo}*', '/my [old] {repo}*/a.ts', 'deny'],
    ['/repo', '/Repo/a.ts', 'deny'],
    ['/repo', '/repo2/a.ts', 'allow'],
    ['/repo', '/trees/1/a.ts', 'allow'],
  ])('the checkout %s is closed by whole names, so an edit of %s gets %s', (checkout, path, action) => {
    expect(verdictOn(bounded(GRANTS, { ...ISOLATION, checkout }), asking('edit', path)).action).toBe(action);
  });

  it('a link does not lead an edit into the checkout', () => {
    const question = asking('edit', '/trees/1/link');
    const resolved = resolvedPathsFor(question, { '/trees/1/link': '/repo/a.ts' });
    expect(judge(bounded(GRANTS, ISOLATION), question, { ...resolved, agentId: 'a' }).action).toBe('deny');
  });

  it.each([
    ['cp a /repo/a', 'deny'],
    ['cp /repo/a a', 'ask'],
    ['cd /repo && make', 'ask'],
    ['cd /repo && npm test', 'ask'],
    ['cp a /REPO/a', 'deny'],
    ['some-tool /REPO/a', 'ask'],
    ['cat /repo/a', 'allow'],
    ['cp a /repo2/a', 'allow'],
  ])(
    'a command is denied if it writes in the checkout, and goes to a person if it may: %j gets %s',
    (command, action) => {
      expect(verdictOn(bounded(GRANTS, ISOLATION), command).action).toBe(action);
    },
  );

  it.each([
    ['cp a ~/repo/a', 'deny'],
    ['cp a ../repo', 'deny'],
    ['cd ../repo', 'ask'],
    ['touch link', 'deny'],
    ['some-tool link', 'ask'],
  ])('%j leads there too, and gets %s', (command, action) => {
    const policy = bounded(GRANTS, { ...ISOLATION, checkout: '/home/me/repo' });
    expect(verdictOn(policy, command, { link: '/home/me/repo/a' }).action).toBe(action);
  });

  it.each([
    ['/repo', '/trees/1'],
    ['/', '/trees/1'],
    ['/repo/src', '/trees/1/src'],
    ['/Repo/Src', '/trees/1/Src'],
    ['/repo2', '/repo2'],
  ])('no workspace overlaps the checkout, so the root %s becomes %s', (workspaceRoot, expected) => {
    const policy = policyOf({});
    const given = { ...policy, guardrails: { ...policy.guardrails, workspaceRoot } };
    expect(
      policyOfTask(given, { tasks: [{ id: 'a', grants: GRANTS }], isolation: ISOLATION }, 'a').guardrails.workspaceRoot,
    ).toBe(expected);
  });

  it("the repository's config is the checkout's, from the plan's folder and the task's", () => {
    expect(configFoldersOf({ cwd: '/repo/app', isolation: ISOLATION }, '/trees/1/app/web')).toEqual([
      '/repo/app',
      '/repo/app/web',
    ]);
  });
});
