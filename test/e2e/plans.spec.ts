import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { isAlive, until, useInstallation } from '../support/belay.js';
import { MARK, Project, reader, statusesOf, waitFor, writer } from '../support/plans.js';
import { inTerminal } from '../support/terminal.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up());

const read = (...path) => readFileSync(join(...path), 'utf8');
const output = ({ outputs }, id) => read(outputs, `${id}.txt`);
const runCount = async () => (await user.api('/api/runs?limit=200')).length;
const eventsOf = async (runId, type) =>
  (await user.api(`/api/runs/${runId}/events?from=1`)).events
    .filter((event) => event.type === type)
    .map(({ data }) => data);

describe('the worktree', () => {
  it('is one for all tasks of a run, leased while it runs and kept after, and the checkout is untouched', async () => {
    const project = new Project(user, [
      writer('edit', `echo more >> README.md; ${MARK}; ${waitFor('go')}`),
      reader('check', 'cat README.md', 'edit'),
    ]);
    project.write('draft.txt', 'not committed');
    const started = await project.run('--detach');
    expect(started).toMatchObject({
      code: 0,
      report: { status: 'not_finished' },
      stderr: expect.stringContaining('not committed'),
    });
    const { runId } = started.report;
    const beside = await project.start();
    const { tree } = (await project.view(runId, () => true)).isolation;
    expect(JSON.parse(read(`${tree}.lease`))).toMatchObject({ runId, pid: user.server.child.pid });

    project.open('go');
    const [first, second] = [await project.view(runId), await project.view(beside)];
    expect([first.status, output(first, 'check'), output(second, 'check')]).toEqual([
      'completed',
      'hello\nmore\n',
      'hello\nmore\n',
    ]);
    expect(second.isolation.tree).not.toBe(tree);
    await until('the lease to be dropped', () => !existsSync(`${tree}.lease`));
    expect([basename(tree), readdirSync(tree).sort()]).toEqual([
      expect.stringMatching(/^\d{8}-\d{6}-\w{6}$/),
      ['.git', 'README.md'],
    ]);
    expect(project.git('status', '--porcelain')).toBe('?? draft.txt');
  });

  it('is not made for a plan that only reads, which needs no approval and no repository', async () => {
    const project = new Project(
      user,
      { budget: { max_workers: 16 }, tasks: [reader('where', 'pwd')] },
      { isRepository: false },
    );
    const { code, report } = await project.plan('run', project.file);
    expect([code, report.isolation, output(report, 'where')]).toEqual([0, null, `${project.cwd}\n`]);
    expect(report.budget).toMatchObject({
      requestedWorkers: 16,
      workers: Math.min(16, Math.max(2, availableParallelism() - 2)),
    });
  });

  it.each([
    ['there is no repository', (project) => rmSync(join(project.cwd, '.git'), { recursive: true })],
    ['git cannot make it', (project) => project.write('.git/worktrees', 'in the way')],
  ])('has no fallback: if %s, nothing is launched or journaled', async (_, spoil) => {
    const project = new Project(user, [writer('a', MARK)]);
    spoil(project);
    const before = await runCount();
    expect(await project.run()).toMatchObject({ code: 2, error: 'plan_not_isolated' });
    expect([project.ran, await runCount()]).toEqual([[], before]);
  });

  it('is not left by a link, nor by the variables of git', async () => {
    const project = new Project(user, [
      { ...writer('out', MARK), cwd: 'link' },
      writer('git', 'git rev-parse --absolute-git-dir'),
    ]);
    symlinkSync(project.cwd, join(project.cwd, 'link'));
    project.commit();
    project.env.GIT_DIR = join(project.cwd, '.git');
    const { report, stderr } = await project.run();
    expect([report.tasks[0].reason, project.ran, stderr]).toEqual([
      'launch_failed',
      [],
      expect.stringContaining('leads out'),
    ]);
    expect(output(report, 'git')).toContain('.git/worktrees/');
  });
});

describe('outputs', () => {
  it('brief dependents redacted and plain, from private files that a failed task does not get', async () => {
    const project = new Project(user, {
      budget: { max_workers: 2 },
      tasks: [
        reader('good', String.raw`printf '\033[31mred\033[0m %s $(touch pwned)\n' "$API_TOKEN"`),
        reader('bad', 'echo "::broken" here; exit 3'),
        reader('forger', 'ln -s "$MARKS/planted" "$PLAN_OUTPUTS/linked.txt"; echo forged > "$PLAN_OUTPUTS/filed.txt"'),
        reader('linked', 'echo real', 'forger'),
        reader('filed', 'echo real', 'forger'),
        { ...reader('told', 'cat "$PLAN_BRIEFING"', 'filed', 'bad', 'good', 'linked'), needs: 'any' },
        reader('never', MARK, 'bad'),
      ],
    });
    project.env.API_TOKEN = 'sesame-0123456789';
    const { code, report, stderr } = await project.run();
    expect([code, report.status, statusesOf(report).never]).toEqual([4, 'partial', 'dependency_failed']);
    expect(output(report, 'told').trim().split('\n\n').slice(1)).toEqual([
      '## Task filed\nIts output could not be kept.',
      '## Task good\n> red [REDACTED] $(touch pwned)',
      '## Task linked\nIts output could not be kept.',
    ]);
    expect([report.outputs, join(report.outputs, 'good.txt')].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o600,
    ]);
    expect([join(report.outputs, 'bad.txt'), join(project.marks, 'planted')].filter(existsSync)).toEqual([]);
    expect(stderr).toContain('The last lines of bad:\n  │ ::broken here\n');
  });

  it('of a cancelled task are passed on as incomplete, with the files that had changed', async () => {
    const project = new Project(user, [
      writer('slow', `echo half; touch new.txt; ${MARK}; sleep 600`),
      { ...reader('next', 'cat "$PLAN_BRIEFING"', 'slow'), needs: 'any' },
    ]);
    const runId = await project.start();
    await project.reaches('slow');
    expect(await project.belay('attach', 'next', '--run', runId)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is queued'),
    });
    await user.api(`/api/runs/${runId}/agents/slow/stop`, {});
    expect(output(await project.view(runId), 'next')).toMatch(/INCOMPLETE[^]*> \?\? new\.txt[^]*> half/);
  });
});

it('a program that Belay does not know gets its prompt and no more, unless its task asks for instructions', async () => {
  const task = { agent: 'repeat', prompt: 'STATUS: BLOCKED' };
  const project = new Project(user, [
    { id: 'plain', ...task },
    { id: 'told', ...task, instructions: true },
  ]);
  const { code, report } = await project.run(...user.config({ agents: [{ id: 'repeat', command: ['echo'] }] }));
  expect([code, output(report, 'plain')]).toEqual([0, 'STATUS: BLOCKED\n']);
  expect(output(report, 'told')).toContain('Report only numbers that you measured');
});

describe('a review', () => {
  const FIX = writer('fix', 'cat "$PLAN_BRIEFING" >> told; echo x >> tries; echo "try $(wc -l < tries)"');

  it('that rejects fails the plan, and the report has the last words of each task', async () => {
    const says = 'echo "::error $API_TOKEN leaks"; echo "VERDICT: REJECT"';
    const project = new Project(user, [FIX, { ...reader('review', says), review: true, send_back_to: 'fix' }]);
    project.env.API_TOKEN = 'sesame-0123456789';
    const { code, stdout } = await project.belay('plan', 'run', project.file, '--yes');
    const [, runId] = /\(run (\w+)\)/.exec(stdout);
    expect(code).toBe(4);
    expect(stdout).toMatch(/fix +succeeded .*round 3\n +│ try 3\n/);
    expect(stdout).toMatch(
      /review +failed .*rejected the work, round 3, sent fix back 2 of 2 times\n +│ ::error \[RED/,
    );
    expect(await user.api(`/api/runs/${runId}/plan/last-words`)).toEqual([
      { taskId: 'fix', lines: ['try 3'] },
      { taskId: 'review', lines: ['::error [REDACTED] leaks', 'VERDICT: REJECT'] },
    ]);
    expect(JSON.stringify(await user.api(`/api/runs/${runId}/events?from=2`))).not.toContain('try 3');
    expect((await project.belay('verify', runId)).code).toBe(0);
  });

  it('that is a command sends work back by its exit code, also to a task that a resume kept', async () => {
    const check = reader('check', 'test $(wc -l < tries) = 2 || { echo "too few"; exit 1; }', 'fix');
    const project = new Project(user, [FIX, check]);
    expect((await project.run()).code).toBe(4);
    project.edit([FIX, { ...check, send_back_to: 'fix' }]);
    const { code, report } = await project.resume();
    expect([code, output(report, 'fix')]).toEqual([0, 'try 2\n']);
    expect(read(report.isolation.tree, 'told')).toMatch(/Findings of check\n> too few\n\n.*report of fix\n> try 1\n/);
  });
});

describe('the branch', () => {
  it('has unfinished work under another name, and after a resume, which repeats no setup, the result to merge', async () => {
    const project = new Project(
      user,
      {
        setup: `${MARK}; echo tool > installed`,
        branch: 'fix/readme',
        tasks: [writer('edit', 'cat installed >> README.md'), reader('test', 'test -e "$MARKS/fixed"', 'edit')],
      },
      { files: { '.gitignore': 'installed\n' } },
    );
    const before = project.git('rev-parse', 'HEAD');
    const failed = await project.belay('plan', 'run', project.file, '--yes');
    expect(failed.stdout).toMatch(/Branch belay\/plan-\w+-unfinished: 1 file changed[^]*It is unfinished/);
    expect(failed.stdout).not.toContain('git merge');

    project.open('fixed');
    const { code, stdout } = await project.belay('plan', 'resume', project.file, '--yes');
    expect([code, project.ran]).toEqual([0, ['setup']]);
    expect(stdout).toContain(
      'Branch fix/readme: 1 file changed, +1 -0\n  │ +1 -0  README.md\nMerge it: git merge fix/readme',
    );
    expect([project.git('rev-parse', 'HEAD'), project.git('status', '--porcelain', '--ignored')]).toEqual([before, '']);
    project.git('merge', 'fix/readme');
    expect(read(project.cwd, 'README.md')).toBe('hello\ntool\n');
  });

  it('that git cannot make fails the job, and a resume makes it and runs no task again', async () => {
    const project = new Project(user, { branch: 'night', tasks: [writer('edit', `${MARK}; echo more >> README.md`)] });
    // A file in the place of the folder of reflogs keeps git from making any branch.
    const logs = join(project.cwd, '.git/logs');
    rmSync(logs, { recursive: true });
    writeFileSync(logs, '');
    const failed = await project.belay('plan', 'run', project.file, '--yes');
    expect(failed.stdout).toMatch(/: partial.*\nThe work is only in the worktree[^]*No branch could be made: \w/);
    expect(failed.code).toBe(4);

    rmSync(logs);
    expect([(await project.resume()).code, project.ran]).toEqual([0, ['edit']]);
    expect(project.git('show', 'night:README.md')).toBe('hello\nmore');
    expect((await project.resume()).report.error.code).toBe('nothing_to_resume');
  });
});

describe('resume', () => {
  const TASKS = [
    writer('make', `${MARK}; echo built | tee built`),
    reader('test', `${MARK}; cat built "$PLAN_BRIEFING"; test -e "$MARKS/fixed"`, 'make'),
    reader('lint', MARK),
  ];

  it('runs what failed, then what was edited, and what wrote once the tree is gone; restart runs all', async () => {
    const project = new Project(user, TASKS);
    const again = async (command = () => project.resume()) => {
      const before = project.ran.length;
      const { code, report } = await command();
      return { code, ran: project.ran.slice(before), ...report };
    };
    const first = await again(() => project.run());
    expect(first).toMatchObject({ code: 4, ran: ['make', 'test', 'lint'] });
    project.open('fixed');
    const unasked = () => again(() => project.plan('resume'));
    expect(await unasked()).toMatchObject({ ran: [], error: { code: 'plan_not_approved' } });
    const resumed = await again();
    expect(resumed).toMatchObject({ code: 0, ran: ['test'], resumes: first.runId, isolation: first.isolation });
    expect(output(resumed, 'test')).toMatch(/^built\n[^]*## Task make\n> built/);
    expect(await again()).toMatchObject({ code: 2, error: { code: 'nothing_to_resume' } });
    expect(await unasked()).toMatchObject({ code: 2, error: { code: 'nothing_to_resume' } });

    project.edit([{ ...TASKS[0], env: { MODE: 'new' } }, ...TASKS.slice(1)]);
    expect(await again()).toMatchObject({ code: 0, ran: ['make', 'test'], isolation: first.isolation });
    rmSync(first.isolation.tree, { recursive: true });
    expect(await again()).toMatchObject({ code: 0, ran: ['make', 'test'] });
    expect(await again(() => project.plan('restart', project.file, '--yes'))).toMatchObject({
      code: 0,
      ran: ['make', 'test', 'lint'],
      resumes: null,
    });
  });

  it('takes the parameters that the plan still uses, and asks again for a secret one', async () => {
    const project = new Project(user, [
      reader('a', 'echo "$version $old"; exit 1'),
      reader('b', 'test -n "$api_token"'),
    ]);
    const secret = 'api_token=sesame-0123456789';
    const { report } = await project.run('--param', 'version=1 2', '--param', 'old=x', '--param', secret);
    expect(JSON.stringify(await eventsOf(report.runId, 'RunStarted'))).not.toContain('sesame');
    project.edit([reader('a', 'echo "$version"'), reader('b', 'test -n "$api_token"')]);
    expect(await project.resume()).toMatchObject({ code: 2, message: expect.stringContaining('--param api_token=') });
    expect(output((await project.resume('--param', secret)).report, 'a')).toBe('1 2\n');
  });
});

describe('control', () => {
  it('a pause holds new tasks only, resume and restart are refused meanwhile, and a stop cancels this plan alone', async () => {
    const project = new Project(user, [
      reader('a', `${MARK}; ${waitFor('go')}`),
      reader('b', `${MARK}; sleep 600`),
      reader('c', MARK),
    ]);
    const other = await user.script('sleep 600');
    const runId = await project.start();
    await project.reaches('a');
    expect((await project.plan('pause', runId)).report.message).toContain('running carry on');
    project.open('go');
    await project.view(runId, ({ tasks }) => tasks[0].hasOutput);
    const [resume, restart, runs, status] = await Promise.all([
      project.resume(),
      project.plan('restart', runId),
      project.belay('runs'),
      project.belay('status', runId),
    ]);
    expect([resume.error, restart.error, project.ran]).toEqual(['plan_running', 'plan_running', ['a']]);
    expect(runs.stdout).toMatch(new RegExp(`${runId} +\\w+ \\(paused\\) .* plan plan: a, b, c`));
    expect(status.stdout).toMatch(/ a +generic +succeeded +screen only\n.* b +generic +queued\n/);

    await project.plan('unpause', runId);
    await project.reaches('b');
    await project.plan('stop', runId);
    const { code, report } = await project.plan('show', runId, '--follow');
    expect([code, statusesOf(report)]).toEqual([4, { a: 'succeeded', b: 'cancelled', c: 'cancelled' }]);
    expect((await project.plan('pause', runId)).message).toContain('has ended already (partial)');
    expect((await user.api(`/api/runs/${other}`)).agents[0].status).toBe('running');
  });

  it('the wall ends running tasks, the report names them at the top, and the audit trail calls it no success', async () => {
    const project = new Project(user, {
      budget: { max_workers: 2, max_wall_seconds: 1 },
      tasks: ['a', 'b', 'c'].map((id) => reader(id, 'sleep 600')),
    });
    const { code, stdout } = await project.belay('plan', 'run', project.file);
    expect([code, stdout.split('\n')[1]]).toEqual([4, 'Tasks that the budget cut short or never started: a, b, c']);
    expect(stdout).toMatch(/a +cancelled .*time ran out\n.*\n +c +skipped +the plan's time ran out\n/);
    const [, runId] = /\(run (\w+)\)/.exec(stdout);
    const { items } = await user.json('audit', 'show', '--kind', 'run_finished');
    expect(items.find(({ run_id }) => run_id === runId)).toMatchObject({ outcome: 'failed', reason: 'wall_expired' });
  });

  it('an interrupt stops the plan and its processes, with exit code 130', async () => {
    const project = new Project(user, [reader('a', `echo $$ > "$MARKS/pid"; ${MARK}; exec sleep 600`)]);
    const job = project.spawn('plan', 'run', project.file);
    await project.reaches('a');
    job.child.kill('SIGINT');
    expect([await job.exited, isAlive(Number(read(project.marks, 'pid')))]).toEqual([130, false]);
  });
});

describe('approval', () => {
  it('is asked on a terminal under the card, for this run alone', async () => {
    const project = new Project(user, [writer('deploy', MARK)]);
    for (const [keys, code, ran] of [
      ['\r', 2, []],
      ['\x03', 130, []],
      ['y\r', 0, ['deploy']],
    ]) {
      const terminal = inTerminal(user, ['plan', 'run', project.file], project);
      await terminal.shows('Run this plan? [y/N]');
      expect(terminal.text()).toMatch(/It WRITES[^]*deploy +\[read, edit, command\]\n.*echo \$PLAN_TASK/);
      terminal.type(keys);
      expect([await terminal.exited, project.ran]).toEqual([code, ran]);
    }
    expect(await project.plan('run', project.file)).toMatchObject({ code: 2, error: 'plan_not_approved' });
  });

  it("binds to the plan's hash, and the server admits for itself", async () => {
    const project = new Project(user, [writer('a', 'true')]);
    const { hash } = (await project.plan('show', project.file)).report;
    const post = (plan, more) =>
      user.api('/api/plans', {
        cwd: project.cwd,
        env: project.env,
        approved: hash,
        plan: { path: project.file, text: JSON.stringify({ tasks: plan }) },
        ...more,
      });
    const before = await runCount();
    expect((await post([writer('a', 'false')])).error.code).toBe('plan_not_approved');
    expect((await post([writer('a', 'true', 'a')])).error.code).toBe('plan_invalid');
    expect(await runCount()).toBe(before);

    const { runId, status } = await post([writer('a', 'true')]);
    expect([status, (await project.view(runId)).status]).toEqual(['not_finished', 'completed']);
    expect((await post([writer('a', 'true')], { resumes: runId, cwd: user.cwd })).error.message).toContain(
      'another plan',
    );
  });
});

describe("a repository's config", () => {
  const ASKS = 'printf "Erase it? [y/N] "; read answer; echo "got $answer"';
  const policy = (action) => ({ policies: { rules: [{ name: action, match: { questions: ['Erase*'] }, action }] } });

  it('lowers the limits on a plan, and is told where it cannot raise them', async () => {
    const tasks = Array.from({ length: 21 }, (_, at) => reader(`t${at}`, 'true'));
    const project = new Project(user, tasks, { files: { '.belay.yaml': 'plans: { size: large, max_launches: 1 }' } });
    expect(await project.run()).toMatchObject({
      code: 2,
      error: 'plan_invalid',
      stderr: expect.stringContaining('plans.size is ignored'),
    });
    project.edit(tasks.slice(0, 2));
    expect((await project.run()).report).toMatchObject({ status: 'partial', cutByBudget: ['t1'] });
  });

  it('binds a task in its own folder, through a reload and a backtest, even once it is gone from the worktree', async () => {
    const project = new Project(
      user,
      [{ ...writer('a', `rm .belay.yaml; ${MARK}; ${waitFor('go')}; ${ASKS}`), cwd: 'sub' }],
      { files: { 'sub/.belay.yaml': JSON.stringify(policy('deny')) } },
    );
    const config = user.config(policy('allow'));
    const runId = await project.start(...config);
    await project.reaches('a');
    expect((await project.belay('policy', 'reload', runId, ...config)).code).toBe(0);
    project.open('go');
    expect(output(await project.view(runId), 'a')).toContain('got n');
    expect((await project.belay('policy', 'backtest', runId, ...config)).stderr).toContain('would change: 0 of 1');
  });
});

describe('saved plans', () => {
  it("are stored as written, and the project's shadows the user's, which shadows the built-in", async () => {
    const project = new Project(user, [reader('mine', 'echo $v')]);
    const text = read(project.file);
    const saved = (await project.plan('save', project.file, '--name', 'review', '--user')).report.path;
    expect(output((await project.plan('run', 'review', '--param', 'v=1')).report, 'mine')).toBe('1\n');
    expect(read(saved)).toBe(text);

    project.write('.belay/plans/review.yaml', text);
    const [list, unapproved, twice] = await Promise.all([
      project.plan('list'),
      project.plan('run', 'review'),
      project.plan('save', project.file, '--name', 'review'),
    ]);
    expect(
      list.items.filter(({ name }) => name === 'review').map(({ store, shadowed }) => `${store} ${shadowed}`),
    ).toEqual(['project false', 'user true', 'built-in true']);
    expect([unapproved.error, twice.error]).toEqual(['plan_not_approved', 'plan_not_saved']);
  });

  it('need approval again on a restart if they came with the repository', async () => {
    const project = new Project(user, [reader('a', 'true')]);
    project.write('.belay/plans/theirs.yaml', read(project.file));
    expect((await project.plan('run', 'theirs', '--yes')).code).toBe(0);
    expect((await project.plan('restart', 'theirs')).error).toBe('plan_not_approved');
  });

  it('are not saved if they would be refused, under a bad name or through a link', async () => {
    const project = new Project(user, [reader('a', 'true')]);
    const cyclic = join(project.marks, 'cyclic.yaml');
    writeFileSync(cyclic, JSON.stringify({ tasks: [reader('a', 'true', 'a')] }));
    symlinkSync(project.marks, join(project.cwd, '.belay'));
    const refused = await Promise.all(
      [[cyclic, '--user'], [project.file, '--name', '../x'], [project.file]].map((args) =>
        project.plan('save', ...args),
      ),
    );
    expect(refused.map(({ error }) => error)).toEqual(['plan_invalid', 'usage', 'plan_not_saved']);
    expect(existsSync(join(project.marks, 'plans'))).toBe(false);
  });

  it.each([
    ['a folder', (path) => mkdirSync(path)],
    ['a link to nothing', (path) => symlinkSync('gone', path)],
  ])('are reported by name when the file is %s, and no other stands in', async (_, make) => {
    const project = new Project(user, [], { files: { '.belay/plans/other.yaml': '' } });
    const path = join(project.cwd, '.belay/plans/review.yaml');
    make(path);
    expect(await project.plan('run', 'review')).toMatchObject({
      code: 2,
      error: 'plan_invalid',
      message: expect.stringContaining(path),
    });
  });
});
