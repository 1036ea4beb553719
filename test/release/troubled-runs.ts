import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';

const STEPS = [
  { conversation: '5f1c1a52-7d0e-4c5b-9a53-0f6f0a8f3b11' },
  './go test',
  { say: 'TestSum took 0.1s.' },
  { waitFor: 'never' },
];

/** Has a task's agent claim a timing that its test did not print. Resolves to the run's id. */
export async function disputedPlan(user, belay) {
  const config = user.config({
    agents: [{ id: 'timer', command: fakeClaude(user, STEPS) }],
    policies: { rules: [{ name: 'tests', match: { commands: ['./go test'] }, action: 'allow' }] },
  });
  const git = (...args) => execFileSync('git', args, { cwd: user.cwd, env: user.env });
  writeFileSync(join(user.cwd, 'go'), "#!/bin/sh\necho '--- PASS: TestSum (4.20s)'\n", { mode: 0o755 });
  git('add', 'go');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-q', '-m', 'Add a test');
  const task = { id: 'time', agent: 'timer', prompt: 'Time the test.', writes: true };
  user.write('timed.yaml', JSON.stringify({ tasks: [task] }));
  return (await belay('plan run', 'timed.yaml', '--yes', ...config)).at(-1).runId;
}

/** Starts a program where no snapshot can be taken, and kills its keeper. Resolves to the run's id. */
export async function brokenRun(user) {
  const cwd = join(user.cwd, 'broken');
  execFileSync('git', ['init', '-q', '--template=', cwd], { env: user.env });
  user.write('broken/.git/index', 'broken');
  const args = ['run', '--detach', '--json', '--', 'sh', '-c', 'touch started; exec sleep 600'];
  const [{ runId }] = (await user.belay(args, { cwd })).items;
  await until('the program to start', () => user.file('broken/started') === '');
  process.kill(user.keeperPid, 'SIGKILL');
  await user.ended(runId);
  rmSync(cwd, { recursive: true });
  return runId;
}

/** Runs a program that cannot be recorded, in a data folder that has no recordings yet. Resolves to the run's id. */
export async function unrecordedRun(user) {
  const folder = join(user.data, 'recordings');
  writeFileSync(folder, 'not a folder');
  const runId = await user.script('until [ -e unrecorded ]; do sleep 0.05; done');
  await user.agent(runId, ({ notes }) => notes.some((note) => note.includes('recording failed')));
  user.write('unrecorded');
  await user.ended(runId);
  rmSync(folder);
  return runId;
}
