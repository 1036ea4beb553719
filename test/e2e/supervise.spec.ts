import { createHash } from 'node:crypto';
import { isAlive, SHAPES, until, useInstallation } from '../support/belay.js';

const RULES = [
  { name: 'logs', match: { questions: ["*remove *'build.log'?"] }, action: 'allow' },
  { name: 'keys', match: { questions: ["*remove *'keep.txt'?"] }, action: 'deny' },
];

describe.each(SHAPES)('a supervised program, $shape', ({ flags }) => {
  const user = useInstallation({ shared: true });
  beforeAll(() => user.up(flags));

  it('is answered by the policy where it has a rule, and by a person where it has none', async () => {
    const files = ['build.log', 'keep.txt', 'one.txt', 'two.txt'];
    for (const file of files) user.write(file, 'text');
    const runId = await user.start(['rm', '-i', ...files], user.config({ policies: { rules: RULES } }));

    const first = await user.prompt(runId);
    expect((await user.json('prompts')).items).toMatchObject([
      {
        id: first.id,
        runId,
        agentId: 'rm',
        kind: 'confirm',
        exact: true,
        decisions: ['allow', 'deny'],
        evaluation: { automatic: false },
      },
    ]);
    expect(first.subject).toContain('one.txt');
    expect((await user.json('status', runId.slice(0, 5))).items).toMatchObject([
      { agentId: 'rm', status: 'waiting', frozen: false },
    ]);
    await user.json('allow', first.id);
    await user.json('deny', (await user.prompt(runId, ({ id }) => id !== first.id)).id);

    const events = await user.ended(runId);
    expect(files.filter((file) => user.file(file))).toEqual(['keep.txt', 'two.txt']);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.filter(({ type }) => type === 'DecisionMade').map(({ data }) => data.by)).toEqual([
      'policy',
      'policy',
      'human',
      'human',
    ]);
    let previous = '0'.repeat(64);
    for (const { hash, ...event } of events) {
      expect(hash).toBe(
        createHash('sha256')
          .update(previous + JSON.stringify(event))
          .digest('hex'),
      );
      previous = hash;
    }
  });

  it('takes a typed answer from stdin, and keeps it out of the journal', async () => {
    const runId = await user.script('read -r -s -p "Password: " secret; printf %s "$secret" > typed');
    const prompt = await user.prompt(runId);
    expect(prompt).toMatchObject({ kind: 'credential', subject: null, decisions: [] });
    expect((await user.belay(['answer', '--json', prompt.id], { input: '\n' })).error).toBe('empty_decision');
    expect((await user.belay(['answer', '--json', prompt.id], { input: 'a\nb\n' })).error).toBe('answer_invalid');
    expect((await user.belay(['answer', '--json', prompt.id], { input: Buffer.from([0xff]) })).error).toBe(
      'answer_invalid',
    );
    await user.belay(['answer', prompt.id], { input: 'corréct horse\r\n' });
    expect(JSON.stringify(await user.ended(runId))).not.toContain('horse');
    expect(user.file('typed')).toBe('corréct horse');
  });

  it('gets exactly one of many racing answers', async () => {
    const runId = await user.script(
      'read -r -p "Go on? [y/N] " first; echo "$first" > raced; timeout --foreground 1 cat >> raced',
    );
    const { id } = await user.prompt(runId);
    const replies = await Promise.all(
      Array.from({ length: 20 }, () => user.api(`/api/prompts/${id}/answer`, { decision: 'allow' })),
    );
    await user.ended(runId);
    expect(replies.filter(({ outcome }) => outcome === 'applied')).toHaveLength(1);
    expect(user.file('raced')).toBe('y\n');
    expect(await user.json('allow', id)).toMatchObject({ code: 1, error: 'decision_stale' });
  });

  it('is stopped with all that it started, and can be started and restarted', async () => {
    const runId = await user.script('trap "" TERM; sleep 600 & echo $! >> children; wait', ['--name', 'Stubborn one']);
    const children = (count) =>
      until('a child', () => user.file('children')?.trim().split('\n').map(Number)[count - 1]);
    const first = await children(1);
    expect((await user.json('start', 'stubborn ONE')).error).toBe('agent_still_running');
    expect((await user.json('stop', 'Stubborn one')).code).toBe(0);
    expect(isAlive(first)).toBe(false);
    expect((await user.json('status', runId)).items).toMatchObject([{ status: 'stopped', signal: 'SIGKILL' }]);

    expect((await user.json('start', 'Stubborn one', '--', 'other')).error).toBe('usage');
    await user.json('start', 'Stubborn one', ...user.config({}));
    const second = await children(2);
    await user.json('restart', 'Stubborn one', '--run', 'last');
    const third = await children(3);
    expect([isAlive(second), isAlive(third)]).toEqual([false, true]);
    await user.json('end', runId);
    expect(isAlive(third)).toBe(false);
    expect((await user.json('runs')).items[0]).toMatchObject({
      runId,
      status: 'ended',
      endReason: 'ended_by_operator',
    });
  });

  it("gets the caller's environment, and none of Belay's variables or descriptors", async () => {
    const env = { ...user.env, MINE: 'yes', BELAY_TOKEN: 'secret' };
    await user.ended(
      await user.start(['bash', '-c', 'env > environment; ls /proc/$$/fd > descriptors; true'], [], { env }),
    );
    expect(user.file('environment')).toContain('MINE=yes');
    expect(user.file('environment')).not.toMatch(/BELAY|NATS/);
    expect(user.file('descriptors').trim().split('\n')).toEqual(['0', '1', '2']);
  });

  it('shows all of a long output to a slow reader, and exits as the program did', async () => {
    const run = user.spawn(['run', '--', 'bash', '-c', 'seq 600000; exit 7']);
    run.child.stdin.end();
    run.child.stdout.pause();
    await user.agent('last', ({ command }) => command.includes('seq 600000'));
    run.child.stdout.resume();
    await new Promise((resolve) => run.child.once('close', resolve));
    expect(await run.exited).toBe(7);
    expect(run.stdout === Array.from({ length: 600_000 }, (_, index) => `${index + 1}\n`).join('')).toBe(true);
  });

  it('needs --run only when its name is in several live runs', async () => {
    const runs = [await user.start(['sleep', '600']), await user.start(['sleep', '600'])];
    expect((await user.json('stop', 'sleep')).error).toBe('agent_ambiguous');
    await user.json('end', runs[0]);
    expect((await user.json('stop', 'sleep')).items).toMatchObject([{ runId: runs[1] }]);
    expect((await user.json('start', 'sleep', '--run', runs[0])).error).toBe('run_stale');
    await user.json('end', runs[1]);
    expect((await user.json('stop', 'sleep')).error).toBe('agent_unknown');
  });
});
