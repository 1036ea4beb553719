import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { EVENT_VERSIONS } from '#domain/run/model/envelope';
import { openJournal, openJournalReader } from '#journal/open';
import { until, useInstallation } from '../support/belay.js';
import { untilEnded } from '../support/gateway.js';
import { exportOf, lowestRefusedVersion, storeNewerRuns, unknownEvent } from './newer-events.js';
import { releases } from './releases.js';

const { events } = releases()[0].read('stored.json');
const user = useInstallation({ shared: true });

describe.each(releases())('release $version', ({ read }) => {
  const known = read('openapi.json').components.schemas.Envelope.anyOf.map(({ properties }) => properties.type.enum[0]);
  const { refusedFromVersion } = read('unknown-events.json');
  const misreadOf = (versions) =>
    Object.keys(versions).filter((type) => !known.includes(type) && versions[type] < refusedFromVersion);

  it('refuses each type of event that was added after it', () => {
    expect(Object.keys(EVENT_VERSIONS)).toEqual(expect.arrayContaining(known));
    expect(misreadOf({ ...EVENT_VERSIONS, TooLow: refusedFromVersion - 1 })).toEqual(['TooLow']);
  });
});

it('refuses an event of an unknown type at any version', async () => {
  expect(await lowestRefusedVersion(user, events.ended[0])).toBe(1);
});

describe('a journal with runs of a newer Belay', () => {
  let newer, before, sound, subjects;
  const skippedBy = ({ stderr }) => Object.keys(newer).filter((name) => stderr.includes(`of run ${newer[name]} `));

  async function newerRunsIn(file = join(user.data, 'journal.sqlite')) {
    const reader = await openJournalReader(file);
    const runs = await Promise.all(Object.values(newer).map((runId) => reader.read(runId, 1, 1000)));
    await reader.close();
    return runs;
  }

  beforeAll(async () => {
    mkdirSync(user.data, { mode: 0o700 });
    const journal = await openJournal(join(user.data, 'journal.sqlite'));
    newer = await storeNewerRuns(journal, events, 1).finally(() => journal.close());
    before = await newerRunsIn();

    const { host, username, password } = new URL((await user.up(['--split'])).natsUrl);
    const nats = await connect({ servers: host, user: username, pass: password });
    subjects = [];
    nats.subscribe('belay.events.>', { callback: (_, { subject }) => void subjects.push(subject) });
    await nats.flush();
    sound = await user.script('read -r -p "Go on? [y/N] " answer');
    await user.json('allow', (await user.prompt(sound)).id);
    await untilEnded(user, sound);
    await until('the feed', () => subjects.includes(`belay.events.${sound}.RunEnded`)).finally(() => nats.close());
  });

  it.each([
    ['status', 'live'],
    ['end', 'live'],
    ['events', 'live'],
    ['events', 'ended'],
    ['verify', 'ended'],
    ['verify', 'raised'],
    ['replay', 'ended'],
    ['forensics', 'ended'],
    ['export --out newer.jsonl', 'ended'],
    ['policy backtest', 'ended'],
    ['plan show', 'plan'],
    ['plan resume --yes', 'plan'],
  ])('has `%s` refuse the %s run as too new', async (command, run) => {
    const { code, items } = await user.belay([...command.split(' '), newer[run], '--json']);
    const message = expect.stringMatching(new RegExp(`^Event \\d+ of run ${newer[run]} .* Upgrade Belay`));
    expect([code, items]).toEqual([1, [{ error: { code: 'journal_too_new', message } }]]);
  });

  it.each(['verify', 'replay', 'forensics'])('has `%s` refuse the export of such a run', async (command) => {
    const [first] = events.ended;
    user.write('exported.jsonl', exportOf(first.runId, [first, unknownEvent(first, 1)]));
    expect((await user.json(command, 'exported.jsonl')).error).toBe('journal_too_new');
  });

  it('has the gateway refuse them, and the supervisor take no answer for them', async () => {
    for (const route of ['', '/events', '/verify', '/replay', '/forensics'])
      expect((await user.api(`/api/runs/${newer.ended}${route}`)).error.code).toBe('journal_too_new');
    const { promptId } = events.open.find(({ type }) => type === 'PromptDetected').data;
    const { error } = await user.api(`/api/prompts/${promptId}/answer`, { decision: 'allow' });
    expect(error.code).toBe('journal_too_new');
  });

  it('leaves them out of the queue and the feed, and calls the statistics incomplete', async () => {
    expect([await user.api('/api/prompts'), await user.api('/api/agents')]).toEqual([[], []]);
    expect(subjects.filter((subject) => !subject.includes(sound))).toEqual([]);
    expect(await user.api('/api/statistics')).toMatchObject({ complete: false });
    expect((await user.json('doctor')).code).toBe(0);
    expect(user.server.stderr).not.toMatch(/damaged|fell behind/);
  });

  it('lists the runs whose start and end it can read, and names the other', async () => {
    const listed = await user.json('runs');
    expect(listed.items.map(({ runId, status }) => [runId, status])).toEqual([
      [sound, 'ended'],
      [newer.ended, 'ended'],
      [newer.plan, 'live'],
      [newer.live, 'live'],
    ]);
    expect([listed.code, skippedBy(listed)]).toEqual([0, expect.arrayContaining(['raised'])]);
  });

  it.each([
    ['verify', (items) => expect(items).toMatchObject([{ runId: sound, ok: true }])],
    ['forensics', (items) => expect(items).toEqual([])],
    [
      'audit',
      (items) => expect(items.filter(({ kind }) => kind === 'run_finished')).toMatchObject([{ run_id: sound }]),
    ],
  ])('has `%s` of all runs name each as skipped, go on to the others and exit 1', async (command, check) => {
    const result = await user.json(command);
    expect([result.code, skippedBy(result)]).toEqual([1, Object.keys(newer)]);
    expect(result.stderr).not.toMatch(/damaged/);
    check(result.items);
  });

  it('finds their hash chains sound, and backs them up and restores them byte for byte', async () => {
    expect((await user.belay(['audit', 'verify', '--json'])).items).toMatchObject([{ passed: true, total_runs: 5 }]);
    expect((await user.json('backup', 'backup.jsonl')).items).toMatchObject([{ runs: 5, damaged: 0 }]);
    expect((await user.json('restore', 'backup.jsonl', '--data', 'restored')).code).toBe(0);
    expect(await newerRunsIn(join(user.cwd, 'restored/journal.sqlite'))).toEqual(before);
  });

  it('prunes only the others, and has added nothing to them', async () => {
    const pruned = await user.json('prune', '--older-than', '0');
    expect([pruned.code, skippedBy(pruned)]).toEqual([1, ['ended', 'raised']]);
    expect(pruned.items).toMatchObject([{ runId: sound }]);
    expect(await newerRunsIn()).toEqual(before);
  });
});
