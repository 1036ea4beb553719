import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redactor } from '#domain/redaction/redactor';
import { DEFAULT_PLAN_LIMITS } from '#domain/run/plans/limits';
import { systemClock, systemEntropy } from '#platform/system';
import { PlanWorkspaces } from '../workspaces/plan-workspaces.js';
import { Worktrees } from '../workspaces/worktrees.js';
import { submitPlan } from './submit-plan.js';

const TOOLS = { approvesEvery: false, limits: DEFAULT_PLAN_LIMITS, agents: [], prices: [] };
const SANDBOX = { read: [], write: [], hidden: [], user: null, ports: [] };
const PLAN = { name: 'job', tasks: [{ id: 'make', shell: 'touch made' }] };

let root, repository;
beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-submit-')));
  mkdirSync((repository = join(root, 'repository')));
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: repository,
    });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'Begin');
});
afterEach(() => rmSync(root, { recursive: true, force: true }));

/** Resolves to the manifest that the supervisor is sent, once a person has allowed everything. */
async function manifestFor(cwd, sandbox, isolation = null) {
  const workspaces = new PlanWorkspaces(join(root, 'plans'), new Worktrees(join(root, 'trees'), systemEntropy));
  const caller = {
    ...{ runId: 'run00001', hosting: 'hosting', agentId: 'lead', process: 1 },
    manifest: { hooks: [], cwd, env: {} },
    spec: { cwd, env: {}, secrets: [], patterns: [], sandbox },
    redactor: () => new Redactor([]),
    ask: () => Promise.resolve({ allowed: true, promptId: 'prompt' }),
  };
  let manifest;
  const submitting = new Set();
  const supervisor = {
    headroom: () => Promise.resolve({ headroom: { depth: 1, launches: 10 }, isolation }),
    submitPlan(request) {
      expect([...submitting]).toEqual([request.nonce]);
      ({ manifest } = request);
      return Promise.resolve({ planRunId: 'run00002' });
    },
  };
  const ports = { clock: systemClock, supervisor, workplace: (query) => workspaces.inspect(query), submitting };
  await submitPlan(caller, TOOLS, PLAN, { id: 'call', signal: new AbortController().signal }, ports);
  expect(submitting.size).toBe(0);
  return manifest;
}

it("makes no worktree of another project, which a confined agent's `.git` file names", async () => {
  const cwd = join(root, 'workspace');
  mkdirSync(cwd);
  writeFileSync(join(cwd, '.git'), `gitdir: ${repository}/.git\n`);
  await expect(manifestFor(cwd, SANDBOX)).rejects.toMatchObject({ code: 'plan_not_isolated' });
  expect((await manifestFor(repository, SANDBOX)).agents).toMatchObject([{ sandbox: SANDBOX }]);
});

it("keeps the checkout that its submitter may not change read-only, and the submitter's other paths writable", async () => {
  const write = [{ path: join(root, 'projects') }, { path: join(root, 'cache') }];
  const isolation = { checkout: join(root, 'projects', 'first'), tree: repository };
  const { agents } = await manifestFor(repository, { ...SANDBOX, write }, isolation);
  expect(agents[0].sandbox).toMatchObject({ write, read: [write[0]] });
});
