import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BELAY, isAlive, until } from '../support/belay.js';
import { CONFINED, CONFINING_SERVER } from '../support/sandbox.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const ROOT = join(BELAY, '../../..');

/** Packs this build, with a line that tells who runs it, and installs it in the place of the last, as npm does. */
function install({ root }, version) {
  const [source, installed] = [join(root, `source-${version}`), join(root, 'installed')];
  cpSync(join(ROOT, 'dist/bin'), join(source, 'dist/bin'), { recursive: true });
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  writeFileSync(join(source, 'package.json'), JSON.stringify({ ...manifest, version, scripts: {} }));
  const mark = `(await import('node:fs')).appendFileSync('${root}/ran-${version}', process.pid + '\\n');`;
  writeFileSync(join(source, 'dist/bin/belay.js'), readFileSync(BELAY, 'utf8').replace('\n', `\n${mark}\n`));
  execFileSync('npm', ['pack', '--silent', '--offline'], { cwd: source });
  rmSync(installed, { recursive: true, force: true });
  mkdirSync(installed);
  execFileSync('tar', ['-xzf', join(source, `belay-${version}.tgz`), '--strip-components=1', '-C', installed]);
  // A sandbox is shown these by their real paths, so they cannot be found through a link as the others are.
  for (const name of ['node_modules/koffi', 'node_modules/@koromix'])
    cpSync(join(ROOT, name), join(installed, name), { recursive: true, dereference: true });
  return join(installed, 'dist/bin/belay.js');
}

let gated;
beforeEach(() => void (gated = new GatedAgent(CLAUDE)));
afterEach(() => gated.remove());

/** A prompt is listed while no runner is there, and an answer to it is then uncertain. */
async function allowOnceServed({ id }) {
  const { user } = gated;
  await until('a runner', async () => (await user.api('/api/runners')).length === 1);
  expect(await user.api(`/api/prompts/${id}/answer`, { decision: 'allow' })).toMatchObject({ outcome: 'applied' });
}

it('the real Claude Code, confined, finishes a turn in which its runner is killed twice and Belay is upgraded', async () => {
  const { user } = gated;
  symlinkSync(join(ROOT, 'node_modules'), join(user.root, 'node_modules'));
  user.program = install(user, '1.0.0');
  await gated.setUp(['--split'], CONFINING_SERVER);
  const decoy = join(gated.agent.env.HOME, 'decoy');
  writeFileSync(decoy, 'outside-the-walls');
  await gated.launch([], {}, CONFINED);
  const { runId } = gated;
  const { keeperPid } = user;
  const never = new Promise(() => undefined);
  const last = `cat ${decoy}; git add careful-1 && git commit -qm survived && touch finished`;

  const actions = await gated.turn([{ shell: 'touch careful-1' }, never, { shell: last }], async () => {
    const held = await user.prompt(runId);
    await user.kill('runner');
    expect(gated.made('careful-1')).toBe(false);
    await allowOnceServed(held);

    await until('a request that the model never answers', () => gated.script.length === 1);
    await user.kill('runner');

    const dialog = await user.prompt(runId, ({ subject }) => subject === last);
    expect(dialog).toMatchObject({ exact: true });
    install(user, '2.0.0');
    expect(await user.json('up', '--restart')).toMatchObject({ code: 0 });
    await allowOnceServed(dialog);
  });

  expect(actions).toMatchObject([
    { verdict: 'allowed', exitCode: 0 },
    { verdict: 'allowed', exitCode: 0 },
  ]);
  const upgraded = readFileSync(join(user.root, 'ran-2.0.0'), 'utf8').split('\n').map(Number);
  expect(upgraded).toEqual(expect.arrayContaining([user.server.child.pid, user.server.pids.runner]));
  expect([user.keeperPid, isAlive(keeperPid), gated.made('finished')]).toEqual([keeperPid, true, true]);
  expect(gated.sentToModel).toContain('decoy: No such file');
  const log = ['-c', 'safe.directory=*', 'log', '-1', '--format=%s', '--name-only'];
  expect(`${execFileSync('git', log, { cwd: gated.agent.cwd })}`).toBe('survived\n\ncareful-1\n');

  await gated.expectUsageAsServed();
  await user.json('end', runId);
  const types = (await user.ended(runId)).map(({ type }) => type);
  expect(types.filter((type) => /ProcessStarted|Lost|Failed|Withdrawn/.test(type))).toEqual(['ProcessStarted']);
  expect((await user.json('verify', runId)).items).toMatchObject([{ ok: true }]);
}, 240_000);

it('the real Claude Code, headless, waits through a killed server for the call that it has posted itself', async () => {
  const { user } = await gated.setUp();
  gated.script = [{ shell: 'touch careful-1' }, { shell: 'touch allowed-2' }];
  await gated.launch(['-p', 'Go on.', '--allowedTools=Bash']);
  const held = await user.prompt(gated.runId);
  user.server.child.kill('SIGKILL');
  await user.server.exited;
  await user.up();
  expect(gated.made('careful-1')).toBe(false);
  await allowOnceServed(held);
  const exited = (await user.ended(gated.runId)).find(({ type }) => type === 'ProcessExited');
  expect([exited.data.exitCode, gated.made('careful-1'), gated.made('allowed-2')]).toEqual([0, true, true]);
  await gated.expectUsageAsServed();
});
