import { createHash, generateKeyPairSync } from 'node:crypto';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { connect } from '@nats-io/transport-node';
import { chain, GENESIS_HASH } from '#journal';
import { seal } from '#journal/seal';
import { until, useInstallation } from '../support/belay.js';
import { runSql } from '../support/sqlite.js';
import { unpacked } from '../support/stored-text.js';

const SCRIPT = String.raw`
echo "<script>alert(1)</script> key=$API_TOKEN"
read -r -p "Fetch it? [y/N] " one
read -r -p "Build it? [y/N] " two
printf '\033[2J\033[H'
read -r -p "Ship it? [y/N] " three
echo "$one$two$three" | tee -a answers`;
const RULES = [{ name: 'fetch', match: { questions: ['Fetch*'] }, action: 'allow' }];

describe('a run that has ended', () => {
  const user = useInstallation({ shared: true });
  const heard = { status: [], prompts: [], heads: [] };
  let runId, otherRunId, events, exported;

  async function playRun() {
    const env = { ...user.env, API_TOKEN: 'plover-5521-onyx' };
    const id = await user.start(
      ['bash', '-c', SCRIPT],
      ['--name', 'builder', ...user.config({ policies: { rules: RULES } })],
      { env },
    );
    await user.json('allow', (await user.prompt(id, ({ subject }) => subject.startsWith('Build'))).id);
    await user.json('deny', (await user.prompt(id, ({ subject }) => subject.startsWith('Ship'))).id);
    await user.ended(id);
    return id;
  }

  beforeAll(async () => {
    const server = await user.up(['--split']);
    otherRunId = await playRun();
    const { host, username, password } = new URL(server.natsUrl);
    const nats = await connect({ servers: host, user: username, pass: password });
    for (const [topic, messages] of Object.entries(heard)) {
      nats.subscribe(`belay.${topic}.>`, { callback: (_, message) => void messages.push(message.json()) });
    }
    await nats.flush();
    runId = await playRun();
    events = await user.events(runId);
    await until('the last head', () => heard.heads.at(-1)?.hash === events.at(-1).hash);
    await nats.close();
    server.child.kill('SIGTERM');
    await server.exited;
    exported = join(user.root, 'run.jsonl');
    await user.json('export', runId, '--out', exported);
  });

  const elsewhere = () => ['--data', join(user.root, 'another-machine')];
  const seqOf = (type, nth = 0) => events.filter((event) => event.type === type)[nth].seq;

  it('replays at every event to what clients were shown then, and changes nothing', async () => {
    const fingerprint = () =>
      [
        'journal.sqlite',
        ...readdirSync(user.data, { recursive: true }).filter((path) => /\.(cast\.gz|jsonl)$/.test(path)),
      ].map((path) =>
        createHash('sha256')
          .update(readFileSync(join(user.data, path)))
          .digest('hex'),
      );
    const before = [fingerprint(), user.file('answers')];
    const shownAt = (messages, seq) => messages.findLast((view) => view.runId === runId && view.seq <= seq);
    for (const { seq } of events.slice(seqOf('LaunchRequested') - 1)) {
      const [state] = (await user.json('replay', runId, '--at', `${seq}`)).items;
      const prompt = shownAt(heard.prompts, seq);
      const waits = prompt && prompt.status !== 'closed' && !prompt.evaluation.automatic;
      expect(state).toMatchObject({ runId, seq });
      expect(state.agents).toEqual([{ ...shownAt(heard.status, seq), seq }]);
      expect(state.pending).toEqual(waits ? [{ ...prompt, seq }] : []);
    }
    expect([fingerprint(), user.file('answers')]).toEqual(before);
  });

  it('is told, shown and listed from its export alone', async () => {
    const { stdout } = await user.belay(['replay', exported, ...elsewhere()]);
    expect(stdout).toMatch(/Asks \(confirm\): Fetch it\?.*\n.*Allowed by rule "fetch" after \d+ ms \(Fetch it\?.*\)\n/);
    expect(stdout).toMatch(/Ship it\?.*\n.*Waits for a person\. No rule covers this\.\n.*Denied by owner after /);
    expect((await user.json('events', exported, ...elsewhere())).items).toEqual(events);
    const [{ deliveries }] = (await user.json('replay', exported, ...elsewhere())).items;
    expect(deliveries.map(({ decision, by, outcome }) => [decision, by, outcome])).toEqual([
      ['allow', 'policy', 'applied'],
      ['allow', 'human', 'applied'],
      ['deny', 'human', 'applied'],
    ]);
    expect(existsSync(elsewhere()[1])).toBe(false);
  });

  it('shows the redacted screen as it stood at an event or a time', async () => {
    const screen = async (...at) => (await user.belay(['replay', exported, '--screen', 'BUILDER', ...at])).stdout;
    const top = '<script>alert(1)</script> key=[REDACTED]\nFetch it? [y/N]';
    expect(await screen('--at', `${seqOf('PromptDetected', 0)}`)).toBe(`${top}\n`);
    expect(await screen('--at', events[seqOf('PromptDetected', 1) - 1].at)).toBe(`${top} y\nBuild it? [y/N]\n`);
    expect(await screen()).toBe('Ship it? [y/N] n\nyyn\n');
    expect((await user.json('replay', exported, '--at', '999')).error).toBe('past_the_run');
    expect((await user.json('replay', exported, '--at', '2001-01-01T00:00Z')).error).toBe('before_the_run');
    for (const moment of ['1/2/2030', '2036-02-31', '2036-02-31T10:00Z'])
      expect((await user.json('replay', exported, '--at', moment)).error).toBe('usage');
    expect((await user.json('replay', exported, '--at', '2096-02-29T23:00-05:00')).code).toBe(0);
  });

  describe.each([
    ['export', '--out', /^\{"format":.*\{"end":\{"events":\d+\}\}\n$/s],
    ['replay', '--html', /^<!doctype html>.*<\/html>\n$/is],
  ])('written by %s %s', (command, flag, whole) => {
    const writeTo = (target, source = runId) => user.belay([command, source, flag, target]);

    it.each(['-', '/dev/stdout'])('has stdout to itself with %s', async (target) => {
      const { stdout, stderr } = await writeTo(target);
      expect([whole.test(stdout), user.file('-')]).toEqual([true, undefined]);
      expect(stderr).toMatch(/Wrote .* to stdout/);
    });

    it('ends quietly when its reader leaves', async () => {
      const writer = user.spawn([command, runId, flag, '-']);
      writer.child.stdout.destroy();
      expect([await writer.exited, writer.stderr]).toEqual([0, '']);
    });

    it('goes through a link, and leaves the link', async () => {
      const link = join(user.cwd, `${command}.link`);
      user.write(`${command}.kept`, 'old');
      symlinkSync(`${command}.kept`, link);
      expect((await writeTo(link)).stdout).toContain('Wrote');
      expect([lstatSync(link).isSymbolicLink(), whole.test(user.file(`${command}.kept`))]).toEqual([true, true]);
    });

    it('never lands on its source or in the data folder', async () => {
      const [toSource, toData] = ['source', 'data'].map((name) => join(user.cwd, `${command}.${name}`));
      symlinkSync(exported, toSource);
      symlinkSync(join(user.data, 'new'), toData);
      const before = readFileSync(exported, 'utf8');
      for (const target of [exported, toSource, toData, join(user.data, 'seal.pub')])
        expect(await writeTo(target, exported)).toMatchObject({
          code: 1,
          stderr: expect.stringContaining('cannot_write'),
        });
      expect([readFileSync(exported, 'utf8'), existsSync(join(user.data, 'new'))]).toEqual([before, false]);
    });
  });

  it('verifies, also from an export that was saved with a BOM and CRLF', async () => {
    expect((await user.json('verify')).items).toMatchObject(
      Array(2).fill({ ok: true, problems: [], keyTrusted: true, recordings: 1 }),
    );
    user.write('windows.jsonl', `\ufeff${readFileSync(exported, 'utf8').replaceAll('\n', '\r\n')}\r\n`);
    const { seq, hash } = heard.heads.findLast((head) => head.runId === runId);
    const flags = [...elsewhere(), '--key', join(user.data, 'seal.pub'), '--head', `${seq}:${hash}`];
    expect((await user.json('verify', 'windows.jsonl', ...flags)).items).toMatchObject([
      { ok: true, events: events.length, keyTrusted: true },
    ]);
    expect((await user.json('verify', exported, ...elsewhere())).items).toMatchObject([
      { ok: true, keyTrusted: false, notes: [expect.stringContaining('--key')] },
    ]);
    user.write('other.txt', 'hello');
    expect((await user.json('verify', 'other.txt')).error).toBe('not_an_export');
  });

  describe('whose export was tampered with', () => {
    const lines = () => readFileSync(exported, 'utf8').trim().split('\n');
    const bodies = () => events.map((event) => JSON.stringify({ ...event, seal: undefined, hash: undefined }));
    const firstProblem = async (changed, ...flags) => {
      user.write('tampered.jsonl', changed.join('\n'));
      const { code, items } = await user.json('verify', 'tampered.jsonl', ...elsewhere(), ...flags);
      expect([code, items[0].ok]).toEqual([1, false]);
      return items[0].problems[0];
    };
    /** What someone can do who knows the format, and has a key of their own or none. */
    const rewritten = (newBodies, key) => {
      const numbered = newBodies.map((body, index) => body.replace(/"seq":\d+/, `"seq":${index + 1}`));
      const stored = chain({ seq: 0, hash: GENESIS_HASH }, numbered.slice(0, -1));
      const last = key ? seal(numbered.at(-1), stored.at(-1).hash, key) : numbered.at(-1);
      const eventLines = [...stored, ...chain(stored.at(-1), [last])].map(
        ({ body, hash }) => `${body.slice(0, -1)},"hash":"${hash}"}`,
      );
      return [
        lines()[0],
        ...eventLines,
        ...lines().slice(events.length + 1, -1),
        JSON.stringify({ end: { events: eventLines.length } }),
      ];
    };
    const forged = () => bodies().map((body) => body.replace('Ship it', 'Skip it'));
    const ownKey = () => generateKeyPairSync('ed25519').privateKey;
    const trueKey = () => ['--key', join(user.data, 'seal.pub')];

    it('names the event that was changed, and is not replayed', async () => {
      const seq = seqOf('DecisionMade', 2);
      expect(await firstProblem(lines().with(seq, lines()[seq].replace('"deny"', '"allow"')))).toMatchObject({
        seq,
        code: 'journal_broken_link',
      });
      expect((await user.json('replay', 'tampered.jsonl')).error).toBe('journal_broken_link');
    });

    it('is listed only up to the event that was changed', async () => {
      user.write('tampered.jsonl', lines().with(5, 'not an event').join('\n'));
      const { code, items } = await user.json('events', 'tampered.jsonl');
      expect([code, items.slice(0, -1)]).toEqual([1, events.slice(0, 4)]);
      expect(items.at(-1).error.message).toContain('Event 5 of tampered.jsonl was changed');
    });

    it('is not replayed under the name of another run', async () => {
      user.write('tampered.jsonl', lines().with(0, lines()[0].replace(runId, otherRunId)).join('\n'));
      expect((await user.json('replay', 'tampered.jsonl')).error).toBe('event_misplaced');
    });

    it('shows a file with no events', async () => {
      expect(await firstProblem([lines()[0], '{"end":{"events":0}}'])).toMatchObject({ seq: 1, code: 'journal_gap' });
    });

    it('shows a cut tail by its ledger, and without one calls the run unsealed', async () => {
      const cut = rewritten(bodies().slice(0, 10));
      expect(await firstProblem(cut)).toMatchObject({ seq: 11, code: 'tail_cut' });
      user.write('tampered.jsonl', cut.filter((line) => !line.startsWith('{"ledger"')).join('\n'));
      expect((await user.belay(['verify', 'tampered.jsonl'])).stdout).toContain('ok, unsealed: 10 events');
    });

    it('lets no ledger line move the cursor or end the report', async () => {
      const { deliveryId } = events[seqOf('DecisionMade') - 1].data;
      const forensics = (...entries) => {
        const added = entries.map((entry) => JSON.stringify({ ledger: { deliveryId, ...entry } }));
        user.write(
          'tampered.jsonl',
          lines()
            .toSpliced(-1, 0, ...added)
            .join('\n'),
        );
        return user.belay(['forensics', 'tampered.jsonl', deliveryId]);
      };
      const { code, stdout } = await forensics(
        { at: 1e99 },
        { at: 'soon', finding: { verdict: 'partial', reason: '\x1b[2J\nNext:' } },
      );
      expect([code, stdout.includes('\x1b')]).toEqual([0, false]);
      expect(stdout).toContain(String.raw`no valid time  partial (\u{1B}[2J\nNext:)`);
      expect((await forensics({ at: 1, finding: { verdict: 7 } })).stderr).toContain('export_damaged');
    });

    it('names the event that was removed, or moved', async () => {
      expect(await firstProblem(lines().toSpliced(7, 1))).toMatchObject({ seq: 7, code: 'journal_gap' });
      expect(await firstProblem(lines().toSpliced(7, 2, lines()[8], lines()[7]))).toMatchObject({
        seq: 7,
        code: 'journal_gap',
      });
    });

    it('shows a file that was cut off', async () => {
      expect(await firstProblem(lines().slice(0, 9))).toMatchObject({ seq: 9, code: 'export_damaged' });
      expect(await firstProblem(lines().toSpliced(events.length, 1))).toMatchObject({
        seq: events.length,
        code: 'journal_gap',
      });
    });

    it('shows a tail that was cut neatly to anyone who kept the key or a head', async () => {
      const cut = rewritten(bodies().slice(0, 10));
      expect(await firstProblem(cut, ...trueKey())).toMatchObject({ seq: 11, code: 'not_sealed' });
      expect(await firstProblem(cut, '--head', `${events.length}:${events.at(-1).hash}`)).toMatchObject({
        seq: 11,
        code: 'tail_cut',
      });
    });

    it('shows a chain that was rewritten: to all if it has no seal, and else by the key or a head', async () => {
      expect(await firstProblem(rewritten(forged()))).toMatchObject({ seq: events.length, code: 'seal_broken' });
      expect(await firstProblem(rewritten(forged(), ownKey()), ...trueKey())).toMatchObject({ code: 'wrong_key' });
      expect(
        await firstProblem(rewritten(forged(), ownKey()), '--head', `${events.length}:${events.at(-1).hash}`),
      ).toMatchObject({ code: 'head_differs' });
    });

    it('shows a delivery without its decision, however sound the chain', async () => {
      const seq = seqOf('DecisionMade', 1);
      expect(await firstProblem(rewritten(bodies().toSpliced(seq - 1, 1), ownKey()))).toMatchObject({
        seq,
        code: 'rule_broken',
      });
    });

    it('shows a recording that was changed or left out, and does not play it', async () => {
      const seq = seqOf('RecordingFinished');
      expect(await firstProblem(lines().filter((line) => !line.startsWith('{"recording"')))).toMatchObject({
        seq,
        code: 'recording_missing',
      });
      const changed = (base64) => gzipSync(gunzipSync(Buffer.from(base64, 'base64')).toString().replace('yyn', 'yyy'));
      const change = (line) => line.replace(/(?<="base64":")[^"]+/, (base64) => changed(base64).toString('base64'));
      expect(await firstProblem(lines().map(change))).toMatchObject({
        seq,
        code: 'recording_changed',
      });
      expect((await user.json('replay', 'tampered.jsonl', '--screen', 'builder')).error).toBe('no_screen');
    });
  });

  describe('whose data folder was tampered with', () => {
    const copy = () => join(user.root, 'copy');
    beforeEach(() => {
      rmSync(copy(), { recursive: true, force: true });
      cpSync(user.data, copy(), { recursive: true });
    });
    const problems = async () => (await user.json('verify', runId, '--data', copy())).items[0].problems;
    const recordingOf = (id) => join(copy(), 'recordings', id, readdirSync(join(copy(), 'recordings', id))[0]);

    it.each([
      [
        "UPDATE events SET body = replace(body, 'owner', 'other') WHERE seq = 3",
        { seq: 3, code: 'journal_broken_link' },
      ],
      ['DELETE FROM events WHERE seq = 5', { seq: 5, code: 'journal_gap' }],
      ['DELETE FROM events WHERE seq >= 9', { seq: 9, code: 'journal_gap' }],
    ])('shows %s', async (sql, problem) => {
      runSql(join(copy(), 'journal.sqlite'), sql);
      expect(await problems()).toMatchObject([problem]);
    });

    const change = (sql) => runSql(join(copy(), 'journal.sqlite'), sql);
    const cutAfter = (seq, closedAtSeq) =>
      change(`DELETE FROM events WHERE seq > ${seq}; UPDATE streams SET closed_at_seq = ${closedAtSeq}`);

    it.each([
      ['its stream still ends later', () => cutAfter(9, 'closed_at_seq'), 'journal_gap'],
      ['its stream is closed without a seal', () => cutAfter(events.length - 1, events.length - 1), 'not_sealed'],
      ['its ledger goes on', () => cutAfter(9, null), 'tail_cut'],
      [
        'an event is no JSON',
        () => change("UPDATE events SET body = body || '}' WHERE body LIKE '%ProcessStarted%'"),
        'journal_broken_link',
      ],
    ])('fails when %s, and is exported as damaged', async (_, damage, code) => {
      damage();
      const [problem] = await problems();
      expect(problem.code).toBe(code);
      const { items, stderr } = await user.json('export', runId, '--out', 'damaged.jsonl', '--data', copy());
      expect(items[0].events).toBeGreaterThanOrEqual(9);
      expect(stderr).toContain(`damaged at event ${problem.seq}.`);
      expect((await user.json('verify', 'damaged.jsonl')).items).toMatchObject([
        { ok: false, events: problem.seq - 1 },
      ]);
    });

    it('keeps neither forensics nor prune from the runs after it', async () => {
      change(`UPDATE events SET body = '{' WHERE stream_id = (SELECT id FROM streams WHERE name = '${otherRunId}')`);
      const skipped = { code: 1, stderr: expect.stringContaining(`Skipped run ${otherRunId}`) };
      const forensics = await user.json('forensics', '--data', copy());
      expect(forensics).toMatchObject(skipped);
      expect(forensics.stderr).toContain('No delivery of the other runs');
      expect(await user.json('prune', '--older-than', '0', '--data', copy())).toMatchObject({
        ...skipped,
        items: [{ runId, removed: true }],
      });
    });

    it("shows a recording that was swapped for another run's", async () => {
      cpSync(recordingOf(otherRunId), recordingOf(runId));
      expect(await problems()).toMatchObject([{ code: 'recording_changed' }]);
    });

    it('tells a recording that has expired from one that was removed', async () => {
      utimesSync(recordingOf(runId), 0, 0);
      await user.belay(['run', '--data', copy(), '--', 'sleep', '0.3']);
      expect((await user.json('verify', runId, '--data', copy())).items).toMatchObject([
        { ok: true, notes: [expect.stringContaining('expired')] },
      ]);
      expect(statSync(recordingOf(otherRunId)).size).toBeGreaterThan(0);
      rmSync(recordingOf(runId));
      expect(await problems()).toMatchObject([{ code: 'recording_missing' }]);
    });
  });
});

describe('recordings', () => {
  const user = useInstallation();
  const castOf = (runId) => {
    const folder = join(user.data, 'recordings', runId);
    return unpacked(join(folder, readdirSync(folder)[0])).toString();
  };

  it('show the latest screen of a live run, and hold no input', async () => {
    await user.up();
    const runId = await user.script('read -r -s -p "Password:" secret; echo; echo "got $secret"; sleep 600');
    const { id } = await user.prompt(runId);
    const shows = (text) =>
      until(text, async () => (await user.belay(['replay', runId, '--screen', 'bash'])).stdout === text);
    await shows('Password:\n');
    await user.json('answer', id, 'tern-8812-slate');
    await shows('Password:\ngot [REDACTED]\n');
    expect(castOf(runId)).not.toMatch(/tern|,"i",/);
  });

  it('are whole past 16 MB, in segments that an export, a cast and the replay route carry', async () => {
    await user.up();
    const runId = await user.script(`seq -f '%.0f ${'-'.repeat(92)}' 200000; echo the end`);
    const segments = (await user.ended(runId)).filter(({ type }) => type === 'RecordingSegmentClosed');
    expect(segments.length).toBeGreaterThan(2);
    await user.json('export', runId, '--out', 'run.jsonl');
    for (const source of [runId, 'run.jsonl']) {
      expect((await user.json('verify', source)).items).toMatchObject([{ ok: true, recordings: 1, notes: [] }]);
      expect((await user.belay(['replay', source, '--screen', 'bash'])).stdout).toMatch(/\n200000 -+\nthe end\n$/);
    }
    await user.json('export', 'run.jsonl', '--cast', 'bash', '--out', 'run.cast');
    const [header, ...frames] = user
      .file('run.cast')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([header.version, new Set(frames.map(([, code]) => code))]).toEqual([2, new Set(['o'])]);
    expect(
      frames
        .map(([, , text]) => text)
        .join('')
        .split('\r\n'),
    ).toHaveLength(200_002);

    const [cast] = (await user.api(`/api/runs/${runId}/replay?inlineBytes=0`)).casts;
    expect([cast.frames, cast.segments.length]).toEqual([[], segments.length]);
    const last = await user.api(`/api/runs/${runId}/recordings/${cast.name}?segment=${segments.length - 1}`);
    expect(last.frames.at(-1)[1]).toContain('the end');
  });

  it('stop at their cap while the agent goes on, and can be switched off', async () => {
    await user.up();
    const capped = await user.script(
      'seq 400000; echo done > done',
      user.config({ recording: { max_file_size_mb: 1 } }),
    );
    const { data } = (await user.ended(capped)).find(({ type }) => type === 'RecordingFinished');
    expect([data.truncated, data.bytes <= 2 ** 20, user.file('done')]).toEqual([true, true, 'done\n']);
    expect(castOf(capped)).toMatch(/"m","truncated"]\n$/);
    expect((await user.json('replay', capped, '--screen', 'bash')).items[0].error.message).toContain('size cap');
    expect((await user.json('replay', capped, '--screen', 'bash', '--at', '+0s')).code).toBe(0);
    expect((await user.belay(['replay', capped])).stdout).toContain('reached its size cap');
    expect((await user.json('verify', capped)).items[0].notes).toEqual([expect.stringContaining('size cap')]);

    const unrecorded = await user.script('echo hello', user.config({ recording: { enabled: false } }));
    await user.ended(unrecorded);
    expect((await user.json('replay', unrecorded, '--screen', 'bash')).items[0].error.message).toContain(
      'not recorded',
    );
    expect((await user.json('verify')).code).toBe(0);
  });

  it('that cannot be written are reported, and stop no agent', async () => {
    mkdirSync(user.data, { mode: 0o700 });
    writeFileSync(join(user.data, 'recordings'), 'not a folder');
    await user.up();
    const runId = await user.script('read -r -p "Go on? [y/N] " answer; echo "$answer" > answer');
    await user.agent(runId, ({ notes }) => notes.some((note) => note.includes('recording failed')));
    await user.json('allow', (await user.prompt(runId)).id);
    expect((await user.ended(runId)).map(({ type }) => type)).toContain('RecordingFailed');
    expect(user.file('answer')).toBe('y\n');
    expect((await user.json('replay', runId, '--screen', 'bash')).items[0].error.message).toContain('had failed');
    expect((await user.json('verify', runId)).items[0].notes).toEqual([expect.stringContaining('failed')]);
  });

  it('are pruned with their whole run, by age, and never those of a live run', async () => {
    await user.up();
    const [ended, live] = [await user.script('echo one'), await user.script('echo two; sleep 600')];
    await user.ended(ended);
    const runIds = async () => (await user.json('runs')).items.map(({ runId }) => runId);
    expect((await user.json('prune', '--older-than', '1d')).items).toEqual([]);
    expect((await user.json('prune', '--older-than', '0', '--dry-run')).items).toMatchObject([
      { runId: ended, removed: false },
    ]);
    expect(await runIds()).toEqual([live, ended]);
    await user.json('prune', '--older-than', '0');
    expect(await runIds()).toEqual([live]);
    expect(readdirSync(user.data, { recursive: true }).filter((path) => path.includes(ended))).toEqual([]);
  });
});
