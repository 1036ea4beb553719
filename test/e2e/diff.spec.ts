import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Installation, until, useInstallation } from '../support/belay.js';
import { bash, COMMITTED } from '../support/repository.js';
import { OrdinaryUser } from '../support/sandbox.js';

describe('a job in a repository', () => {
  const user = useInstallation({ shared: true });
  const SCRIPT = 'sed -i s/^7$/seven/ a.txt; echo "use $MY_TOKEN" >new.txt; echo A=hunter2 >.env';
  let runId, patch;

  beforeAll(async () => {
    bash(user.cwd, `${COMMITTED}; echo mine >>a.txt; cp -a . ../copy`);
    const env = { ...user.env, MY_TOKEN: 'known-hush-value' };
    [{ runId }] = (await user.belay(['run', '--json', '--', 'bash', '-c', SCRIPT], { env })).items;
    patch = (await user.belay(['diff', runId])).stdout;
  });

  it('has a redacted patch of its own changes, with no server', async () => {
    expect(patch).toContain('# .env: left out, since such a file holds secrets\n# new.txt: redacted\n');
    expect(bash(join(user.root, 'copy'), 'git apply; cat new.txt; cmp a.txt ../project/a.txt', patch)).toBe(
      'use [REDACTED]\n',
    );
    expect((await user.json('diff', 'last', '--stat')).items).toMatchObject([
      { path: '.env', added: 1, removed: 0, leftOut: 'secret' },
      { path: 'a.txt', added: 1, removed: 1 },
      { path: 'new.txt', added: 1, removed: 0 },
    ]);
    expect(bash(user.data, 'grep -rlE "hush-value|hunter2" patches runner || :')).toBe('');
  });

  it('keeps it through an export and a backup', async () => {
    await user.belay(['export', runId, '--out', '../run.belay']);
    await user.belay(['backup', '../backup.jsonl']);
    const elsewhere = ['--data', join(user.root, 'elsewhere')];
    expect((await user.belay(['diff', '../run.belay', ...elsewhere])).stdout).toBe(patch);
    expect((await user.belay(['restore', '../backup.jsonl', ...elsewhere])).code).toBe(0);
    expect((await user.belay(['diff', runId, ...elsewhere])).stdout).toBe(patch);
  });

  it('refuses a patch that was changed, and prunes it with its run', async () => {
    const folder = join(user.data, 'patches', runId);
    const file = join(folder, readdirSync(folder)[0]);
    writeFileSync(file, readFileSync(file, 'utf8').replace('seven', 'eight'));
    expect(await user.json('diff', runId)).toMatchObject({ code: 1, items: [{ error: { code: 'patch_changed' } }] });
    expect((await user.json('verify', runId)).items).toMatchObject([{ problems: [{ code: 'patch_changed' }] }]);
    await user.belay(['prune', '--older-than', '1ms']);
    expect(existsSync(folder)).toBe(false);
  });

  it('has none if the config says so', async () => {
    await user.belay(['run', ...user.config({ recording: { changes: false } }), '--', 'touch', 'x']);
    expect(await user.json('diff', 'last')).toMatchObject({ code: 1, error: 'no_snapshot' });
  });
});

it("goes by a run's own config on a server that it shares", async () => {
  const user = new Installation();
  try {
    bash(user.cwd, COMMITTED);
    await user.up();
    const snapshotted = async (recording) => {
      const events = await user.ended(await user.script('echo more >>a.txt', user.config({ recording })));
      return events.some(({ type }) => type === 'SnapshotTaken');
    };
    const configs = [{ enabled: false }, { changes: false }, { enabled: false, changes: true }];
    expect(await Promise.all(configs.map(snapshotted))).toEqual([false, false, true]);
  } finally {
    await user.remove();
  }
});

it('says over NATS and HTTP that a run is live, and who shared its tree, and keeps its base past a killed runner', async () => {
  const user = new Installation();
  try {
    bash(user.cwd, COMMITTED);
    const { url, token } = await user.up(['--split']);
    user.write('a.txt', 'never committed\n');
    const live = await user.script('sleep 600');
    const lost = await user.start(['sleep', '600'], ['--name', 'lost']);
    for (const runId of [live, lost]) await user.agent(runId, ({ status }) => status === 'running');
    const other = await user.script('seq 90000 99999 | sed s/$/-------------------------------------/ >long.txt');
    await user.ended(other);
    const remote = await user.belay(['diff', other, '--stat', '--url', url], {
      env: { ...user.env, BELAY_TOKEN: token },
    });
    expect(remote).toMatchObject({
      stdout: 'long.txt  +10000 -0\n1 file changed, +10000 -0\n',
      stderr: expect.stringMatching(new RegExp(`Several agents shared .*: bash, .*bash of run ${live}`)),
    });
    const notes = async (runId) => (await user.api(`/api/runs/${runId}/diff`)).notes?.join();
    expect(await notes(live)).toContain('still running');

    user.write('a.txt', 'changed\n');
    await user.kill('runner');
    await until('the run to be ended', async () => (await user.json('end', live)).code === 0);
    const snapshots = (await user.ended(live)).filter(({ type }) => type === 'SnapshotTaken');
    expect(snapshots.map(({ data }) => data)).toMatchObject([
      { isBase: true },
      { changed: { paths: ['a.txt', 'long.txt'] } },
    ]);
    expect((await user.belay(['diff', live])).stdout).toContain('-never committed\n+changed\n');

    await user.loseRunner();
    await until('the loss', async () => (await notes(lost))?.includes('No snapshot was taken at the end of lost'));
    expect(readdirSync(join(user.data, 'runner/snapshots/main'))).toEqual([]);
  } finally {
    await user.remove();
  }
});

it("shows a confined agent's changes, and nothing from beyond its walls", async () => {
  const user = await new OrdinaryUser().start();
  try {
    const outside = user.project({ 'private.txt': 'decoy beyond the walls\n' }, 'git init -q; git add -A');
    const blob = user.shell(outside, 'git rev-parse :private.txt');
    const cwd = user.project({}, COMMITTED);
    const first = await user.run(cwd, `echo x >>a.txt; rm -r src; ln -s ${outside} src`);
    expect((await user.json('diff', first.runId)).items.map(({ path }) => path)).toEqual([
      'a.txt',
      'printed.log',
      'src',
      'src/b.txt',
    ]);

    // The index names a file that is not there, and whose object only the other repository has.
    user.shell(
      cwd,
      `echo ${outside}/.git/objects >.git/objects/info/alternates
      git update-index --add --cacheinfo 100644,${blob},borrowed; git update-index --assume-unchanged borrowed`,
    );
    const { runId } = await user.launch(cwd, 'mkdir borrowed; echo x >borrowed/x');
    await user.exited(runId);
    const second = await user.belay(['diff', runId]);
    expect([second.stdout, second.stderr]).toEqual(['', expect.stringContaining("could be taken at the agent's end")]);
  } finally {
    await user.remove();
  }
});
