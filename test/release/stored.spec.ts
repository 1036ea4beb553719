import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Installation } from '../support/belay.js';
import { ask, untilEnded } from '../support/gateway.js';
import { statusesOf } from '../support/plans.js';
import { releases } from './releases.js';
import { readSimulated, replayOf } from './simulated.js';
import { installationAtFixedPath, linesOf } from './stored.js';

describe.each(releases())('what $version stored', ({ version, file, read }) => {
  const { tokens, runs, head, sealedBy, events, answers = [] } = read('stored.json');
  let user, remove;
  beforeAll(async () => {
    ({ user, remove } = await installationAtFixedPath(version, { archive: file('stored.tar.gz') }));
  });
  afterAll(() => remove());

  async function expectEndedRunWhole(source) {
    const [verified, replayed, listed] = await Promise.all([
      user.json('verify', source),
      user.json('replay', source, '--screen', 'finished'),
      user.json('events', source),
    ]);
    expect(verified.items).toMatchObject([{ ok: true, head, sealedBy, keyTrusted: true, recordings: 1 }]);
    expect(replayed.items).toMatchObject([{ status: 'ended', screen: expect.stringContaining('answered y') }]);
    expect(listed.items).toEqual(events.ended);
  }

  it('verifies and replays from its export', () => expectEndedRunWhole(join(user.root, 'export.jsonl')));

  it('opens whole from the data folder of a server that was killed', async () => {
    await expectEndedRunWhole(runs.ended);
    for (const [name, runId] of Object.entries(runs)) expect(await user.events(runId)).toEqual(events[name]);
    expect((await user.json('verify')).items.map(({ ok }) => ok)).toEqual(Object.keys(runs).map(() => true));
    for (const [question, answer] of answers) expect(await linesOf(user)(...question)).toMatchObject(answer);
  });

  if (existsSync(file('simulated.json.gz')))
    it('replays the runs of its simulation as it did', async () => {
      for (const { events: stored, replayed } of readSimulated(file('simulated.json.gz')))
        expect(await replayOf(user, stored)).toMatchObject(replayed);
    });

  it('is restored from its backup, with named tokens that work', async () => {
    const other = new Installation();
    try {
      expect((await other.json('restore', join(user.root, 'backup.jsonl'))).items).toMatchObject([
        { runs: Object.keys(runs).length, live: 2 },
      ]);
      for (const [name, runId] of Object.entries(runs)) expect(await other.events(runId)).toEqual(events[name]);
      const server = await other.up();
      expect((await ask(server, tokens.ann, 'GET', '/api/me')).json).toMatchObject({ name: 'ann', role: 'operator' });
    } finally {
      await other.remove();
    }
  });

  describe("under today's server", () => {
    beforeAll(() => user.up());

    it('keeps its tokens', async () => {
      for (const [name, token] of Object.entries(tokens))
        expect((await ask(user.server, token, 'GET', '/api/me')).json).toMatchObject({ name });
    });

    it('has its open run taken over, ended as lost, and sealed with the same key', async () => {
      const all = await user.ended(runs.open);
      const added = all.slice(events.open.length);
      expect(all.slice(0, events.open.length)).toEqual(events.open);
      expect(added.map(({ type }) => type)).toEqual(
        expect.arrayContaining(['EpochTaken', 'RunnerLost', 'ProcessLost']),
      );
      expect(added.at(-1)).toMatchObject({ type: 'RunEnded', data: { reason: 'runner_lost' } });
      expect((await user.json('verify', runs.open)).items).toMatchObject([{ ok: true, sealedBy }]);
    });

    it('has its unfinished plan resumed in its worktree, and what had succeeded is not run again', async () => {
      await untilEnded(user, runs.plan);
      user.write('../go');
      const { code, items } = await user.belay(['plan', 'resume', runs.plan, '--yes', '--json']);
      expect([code, statusesOf(items.at(-1))]).toEqual([
        0,
        { build: 'succeeded', check: 'succeeded', ship: 'succeeded' },
      ]);
      expect(user.file('../ran')).toBe('build\ncheck\ncheck\nship\n');
      expect((await user.json('verify', runs.plan)).items).toMatchObject([{ ok: true, sealedBy }]);
    });
  });
});
