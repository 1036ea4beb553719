import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, until, useInstallation } from '../support/belay.js';
import { blockJournal } from '../support/journal-lock.js';
import { MARK, Project, reader, statusesOf, waitFor, writer } from '../support/plans.js';
import { inTerminal } from '../support/terminal.js';

const user = useInstallation();

it('a job that was killed is resumed in its worktree once what it had started is ended, and leaves its reports', async () => {
  const slow = `trap '' HUP; echo $$ >> "$MARKS/pids"; ${MARK}; ${waitFor('go')}; cat built`;
  const project = new Project(user, [writer('make', `${MARK}; echo built > built`), reader('slow', slow, 'make')]);
  const job = project.spawn('plan', 'run', project.file, '--yes');
  await project.reaches('slow');
  job.child.kill('SIGKILL');
  await job.exited;

  const [exported, summary] = ['run.jsonl', 'summary.md'].map((name) => join(project.marks, name));
  const resumed = project.resume('--export', exported, '--summary', summary);
  await until('the second attempt', () => project.ran.length === 3);
  const [survivor] = readFileSync(join(project.marks, 'pids'), 'utf8').split('\n');
  expect(isAlive(Number(survivor))).toBe(false);
  project.open('go');
  expect([(await resumed).code, project.ran]).toEqual([0, ['make', 'slow', 'slow']]);
  expect(readFileSync(summary, 'utf8')).toMatch(
    /Exit code 0[^]*make `, succeeded \(kept from the earlier run\)[^]*Plan ended: completed/,
  );
  expect((await user.json('verify', exported)).items).toMatchObject([{ ok: true }]);
});

it('over NATS a plan lives through its supervisor and gateway, and nothing runs twice', async () => {
  await user.up(['--split']);
  const project = new Project(user, [
    writer('a', `${MARK}; ${waitFor('go')}; echo done`),
    reader('b', `${MARK}; grep done "$PLAN_BRIEFING"`, 'a'),
  ]);
  const hook = { event: 'process_stop', agent: 'b', command: ['sh', '-c', 'echo hook >> "$MARKS/ran"'] };
  const job = project.run(...user.config({ hooks: [hook] }));
  await project.reaches('a');
  await user.kill('supervisor');
  await user.kill('gateway');
  project.open('go');
  const { code, report } = await job;
  expect([code, statusesOf(report), project.ran]).toEqual([0, { a: 'succeeded', b: 'succeeded' }, ['a', 'b', 'hook']]);
  expect((await user.json('verify', report.runId)).items).toMatchObject([{ ok: true, problems: [] }]);
});

it('on a terminal the report is shown, even if the background server has left by then', async () => {
  const project = new Project(user, [reader('a', `${MARK}; ${waitFor('go')}`)]);
  const terminal = inTerminal(user, ['plan', 'run', project.file], project);
  await terminal.shows('running');
  const { pid } = JSON.parse(readFileSync(join(user.data, 'servers', 'main.json'), 'utf8'));
  process.kill(terminal.pid, 'SIGSTOP');
  project.open('go');
  await until('the server to leave', () => !isAlive(pid)).finally(() => process.kill(terminal.pid, 'SIGCONT'));
  expect(await terminal.exited).toBe(0);
  await terminal.shows('1 of 1 task succeeded');
});

it('while the journal is down nothing is launched, and a job gives up with exit code 1', async () => {
  const project = new Project(user, [reader('a', `${MARK}; ${waitFor('go')}`), reader('b', MARK)]);
  await user.up();
  const job = project.run('--prompt-timeout', '1ms');
  await project.reaches('a');
  const mend = blockJournal(user);
  project.open('go');
  expect(await job.finally(mend)).toMatchObject({ code: 1, error: 'audit_unavailable' });
  expect(project.ran).toEqual(['a']);
});

it("prune removes a plan's outputs, and its worktree only if that holds no work and no other run uses it", async () => {
  await user.up();
  const commit = 'git -c user.name=a -c user.email=a@example.com commit --allow-empty -m Work';
  const scripts = {
    clean: 'true',
    dirty: 'touch new',
    committed: commit,
    resumed: `test -e "$MARKS/fixed" && sleep 600`,
  };
  const plans = Object.fromEntries(
    await Promise.all(
      Object.entries(scripts).map(async ([name, script]) => {
        const project = new Project(user, [writer('a', script)]);
        project.git('config', 'status.showUntrackedFiles', 'no');
        return [name, { project, ...(await project.run()).report }];
      }),
    ),
  );
  plans.resumed.project.open('fixed');
  const live = (await plans.resumed.project.resume('--detach')).report.runId;
  // As a crash leaves it, once another process has the pid.
  writeFileSync(
    `${plans.clean.isolation.tree}.lease`,
    JSON.stringify({ runId: 'old', pid: process.pid, identity: 'other' }),
  );

  const { code, stderr } = await user.json('prune', '--older-than', '0');
  expect([code, readdirSync(join(user.data, 'plans'))]).toEqual([0, [live]]);
  expect(Object.keys(plans).filter((name) => !existsSync(plans[name].isolation.tree))).toEqual(['clean']);
  expect(plans.clean.project.git('worktree', 'list').split('\n')).toHaveLength(1);
  for (const why of ['not committed', 'commits of its own', `run ${live} uses it`]) expect(stderr).toContain(why);
});
