import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { until } from './belay.js';

export const reader = (id, shell, ...depends_on) => ({ id, shell, depends_on, writes: false });
export const writer = (id, shell, ...depends_on) => ({ id, shell, depends_on });

/** Shell for a task. Gates and marks are files outside the repository, so they are the same in any worktree. */
export const waitFor = (gate) => `until [ -e "$MARKS/${gate}" ]; do sleep 0.05; done`;
export const MARK = 'echo $PLAN_TASK >> "$MARKS/ran"';

export const statusesOf = ({ tasks }) => Object.fromEntries(tasks.map(({ id, status }) => [id, status]));

/** A real git repository of an installation's user, with one commit, and `plan.yaml` beside it. */
export class Project {
  constructor(user, plan, { files = {}, isRepository = true } = {}) {
    this.user = user;
    this.marks = mkdtempSync(join(user.root, 'plan-'));
    this.cwd = join(this.marks, 'my repo');
    this.file = join(this.marks, 'plan.yaml');
    this.env = { ...user.env, MARKS: this.marks };
    for (const [name, text] of Object.entries({ 'README.md': 'hello\n', ...files })) this.write(name, text);
    this.edit(plan);
    if (!isRepository) return;
    this.git('init', '-q');
    this.commit();
  }

  edit(plan) {
    writeFileSync(this.file, JSON.stringify(Array.isArray(plan) ? { tasks: plan } : plan));
  }

  write(name, text) {
    mkdirSync(dirname(join(this.cwd, name)), { recursive: true });
    writeFileSync(join(this.cwd, name), text);
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.cwd, env: this.env, encoding: 'utf8' }).trim();
  }

  commit() {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'Change');
  }

  open(gate) {
    writeFileSync(join(this.marks, gate), '');
  }

  /** The tasks that have left their mark, in order. */
  get ran() {
    const file = join(this.marks, 'ran');
    return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  }

  reaches(taskId) {
    return until(`task ${taskId} to run`, () => this.ran.includes(taskId));
  }

  belay(...args) {
    return this.user.belay(args, { cwd: this.cwd, env: this.env });
  }

  /** A command that goes on, in this repository. */
  spawn(...args) {
    return this.user.spawn(args, { cwd: this.cwd, env: this.env });
  }

  /** `belay plan …`, with the report or the refusal that it ends on. */
  async plan(...args) {
    const result = await this.belay('plan', ...args, '--json');
    return { ...result, report: result.items.at(-1), message: result.items.at(-1)?.error?.message };
  }

  run(...flags) {
    return this.plan('run', this.file, '--yes', ...flags);
  }

  resume(...flags) {
    return this.plan('resume', this.file, '--yes', ...flags);
  }

  /** Starts it detached, and resolves to the run's id. */
  async start(...flags) {
    const { report, stderr } = await this.run('--detach', ...flags);
    if (!report?.runId) throw new Error(`No plan was started: ${JSON.stringify(report)} ${stderr}`);
    return report.runId;
  }

  /** Asks the installation's server until the plan's view matches. */
  view(runId, matches = ({ status }) => status !== 'not_finished') {
    return until(`a plan for which ${matches}`, async () => {
      const view = await this.user.api(`/api/runs/${runId}/plan`).catch(() => ({}));
      return view.tasks && matches(view) && view;
    });
  }
}
