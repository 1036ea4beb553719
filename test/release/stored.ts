import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Installation, until } from '../support/belay.js';
import { addToken, untilEnded } from '../support/gateway.js';
import { reader, writer } from '../support/plans.js';
import { gatedRun, questionsAbout } from './gated-run.js';
import { sharedRun } from './shared-run.js';
import { QUESTIONS_ABOUT_NOTES, toolRun } from './tool-run.js';
import { brokenRun, disputedPlan, unrecordedRun } from './troubled-runs.js';

const ASK = 'read -r -p "Go on? [y/N] " answer; echo "answered $answer"';
const PLAN = {
  name: 'ship',
  tasks: [
    writer('build', 'echo build >> "$HOME/ran"; echo artefact > built'),
    reader('check', 'echo check >> "$HOME/ran"; test -e "$HOME/go" || exec cat', 'build'),
    reader('ship', 'echo ship >> "$HOME/ran"; cat built', 'check'),
  ],
};
const REVIEWED = {
  name: 'reviewed',
  tasks: [
    writer('fix', 'echo again >> tries'),
    { ...reader('test', 'test "$(wc -l < tries)" = 2'), send_back_to: 'fix' },
  ],
};

/** Resolves to a command's JSON Lines. */
export const linesOf =
  (user) =>
  async (command, ...args) =>
    (await user.belay([...command.split(' '), '--json', ...args])).items;

/**
 * A plan resumes only at the path where it ran, so a release's installation is written and unpacked at a fixed one.
 * A lock keeps test runs on one machine apart.
 */
export async function installationAtFixedPath(version, { program, archive }) {
  const root = `/tmp/belay-release-${version}`;
  const lock = spawn('flock', [`${root}.lock`, 'sh', '-c', 'echo locked; exec cat']);
  await once(lock.stdout, 'data');
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { mode: 0o700 });
  // With their own dates, the recordings would expire.
  if (archive) execFileSync('tar', ['-xzf', archive, '-C', root, '--touch', '--no-same-owner']);
  const user = new Installation({ program, root });
  return { user, remove: () => user.remove().finally(() => lock.stdin.end()) };
}

/**
 * Has a build write ended runs, an export and a backup, and kills its server while a prompt waits and a plan is half
 * done. Packs the user's home into `archive`, and resolves to what the build said of it all.
 */
export async function writeStored(user, archive) {
  const git = (...args) => execFileSync('git', args, { cwd: user.cwd, env: user.env });
  user.write('plan.yaml', JSON.stringify(PLAN));
  user.write('reviewed.yaml', JSON.stringify(REVIEWED));
  git('init', '-q', '--template=');
  git('config', 'core.logAllRefUpdates', 'false');
  git('add', '-A');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Add a plan');
  const server = await user.up();
  const tokens = { owner: server.token, ann: await addToken(user, 'ann', 'operator') };

  const unrecorded = await unrecordedRun(user);
  const ended = await user.script(ASK, ['--name', 'finished']);
  await user.json('allow', (await user.prompt(ended)).id);
  await untilEnded(user, ended);
  await user.json('export', ended, '--out', join(user.root, 'export.jsonl'));
  const belay = linesOf(user);
  const reviewed = (await belay('plan run', 'reviewed.yaml', '--yes')).at(-1).runId;
  const gated = await gatedRun(user, belay);
  const disputed = await disputedPlan(user, belay);
  const { runId: submitter, planRunId: submitted } = await toolRun(user);
  const shared = await sharedRun(user);
  const broken = await brokenRun(user);
  const open = await user.script(ASK, ['--name', 'waiting']);
  await user.prompt(open);
  const plan = (await user.belay(['plan', 'run', 'plan.yaml', '--yes', '--detach', '--json'])).items[0].runId;
  await until('the second task', () => user.file('../ran')?.includes('check'));
  await until("the first task's output", async () => (await user.events(plan, 'TaskOutputKept')).length > 0);
  await user.agent(plan, ({ agentId, status }) => agentId === 'check' && status === 'running');
  await user.json('backup', join(user.root, 'backup.jsonl'));
  await user.killWithKeeper(server.child.pid);
  await server.exited;

  // The dead server's address is left out, since its process id will be someone else's.
  // The stand-in for an agent is too, since it names the checkout.
  const left = ['./data/servers/*.json', './fake'].map((pattern) => `--exclude=${pattern}`);
  const flags = [...left, '--owner=0', '--group=0', '--numeric-owner', '--sort=name'];
  execFileSync('tar', ['-czf', archive, ...flags, '-C', user.root, '.']);
  const runs = { ended, reviewed, gated, disputed, submitter, submitted, shared, unrecorded, broken, open, plan };
  const events = {};
  for (const [name, runId] of Object.entries(runs)) events[name] = await user.events(runId);
  const answers = [];
  const aboutPlans = [reviewed, disputed, submitted].map((runId) => ['plan show', runId]);
  for (const question of [...questionsAbout(gated), ...aboutPlans, ...QUESTIONS_ABOUT_NOTES])
    answers.push([question, await belay(...question)]);
  const [{ head, sealedBy }] = (await user.json('verify', ended)).items;
  return { tokens, runs, head, sealedBy, events, answers };
}
