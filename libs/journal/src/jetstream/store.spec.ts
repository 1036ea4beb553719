import { randomBytes } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startJetStream } from '../../../../test/support/jetstream.js';
import { startNatsServer } from '../../../../test/support/nats-server.js';
import { startRelay } from '../../../../test/support/relay.js';
import { describeJournal, EMPTY } from '../../test/conformance.js';
import { freshJournal, persist, readAll } from '../../test/helpers.js';
import { chain } from '../port/chain.js';
import { inspectJournal, openJournal, openJournalReader } from '../open.js';

const events = chain(EMPTY, ['1', '2', '3']);
const commit = (seq) => ({ events: [events[seq - 1]] });
const large = () =>
  chain(
    EMPTY,
    Array.from({ length: 256 }, () => `"${randomBytes(8_192).toString('hex')}"`),
  );
const streamOf = (url) => /stream=(\w+)/.exec(url)[1];
const portOf = (url) => Number(new URL(url).port);

let single, cluster, admin, manager, url;
const cleanUps = [];

async function opened(where, open = openJournal) {
  const journal = await open(where);
  cleanUps.push(() => journal.close());
  return journal;
}

async function started(starting) {
  const server = await starting;
  cleanUps.push(() => server.stop());
  return server;
}

beforeAll(async () => {
  [single, cluster] = [await startJetStream(), await startJetStream({ size: 3, syncAlways: true })];
  admin = await connect({ servers: single.url });
  manager = await jetstreamManager(admin);
});
beforeEach(() => void (url = freshJournal(single.url)));
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(() => Promise.all([admin?.close(), single?.stop(), cluster?.stop()]));

describeJournal('JetStream on one node', () => () => openJournal(url));

describeJournal('JetStream on three nodes', () => {
  const replicated = `${freshJournal(cluster.url)}&replicas=3`;
  return () => openJournal(replicated);
});

describe('a commit larger than a message', () => {
  it('is stored whole, by one of the writers that race with one', async () => {
    const bids = [large(), large()];
    const writers = [await opened(url), await opened(url)];
    const outcomes = await Promise.all(writers.map((writer, id) => writer.append('a', { events: bids[id] })));
    expect(outcomes.toSorted()).toEqual(['appended', 'conflict']);
    expect(await readAll(writers[0], 'a')).toEqual(bids[outcomes.indexOf('appended')]);
  });

  it('leaves no event behind when the server fills up halfway', async () => {
    const journal = await opened(url);
    await manager.streams.update(streamOf(url), { max_bytes: 2_000_000 });
    await expect(journal.append('a', { events: large() })).rejects.toThrow(/maximum bytes/);
    expect([await journal.read('a', 1, 999), await journal.openStreams()]).toEqual([[], []]);
    expect(await journal.append('a', commit(1))).toBe('appended');
  });

  it('is reported as damage when a part is gone', async () => {
    const journal = await opened(url);
    await journal.append('a', { events: large() });
    await manager.streams.purge(streamOf(url), { filter: 'belay-journal.*.parts.>', keep: 1 });
    await expect(readAll(journal, 'a')).rejects.toMatchObject({ code: 'journal_unreadable', seq: 1 });
  });

  it('is gone from the server once its stream is removed', async () => {
    const journal = await opened(url);
    await journal.append('a', { events: large(), closes: true });
    await journal.remove('a');
    expect((await manager.streams.info(streamOf(url))).state.messages).toBe(1);
  });
});

it('stores a commit once when its acknowledgement is lost and it is sent again', async () => {
  const relay = await started(startRelay(portOf(url)));
  const journal = await opened(url.replace(`${portOf(url)}`, `${relay.port}`));
  await journal.append('a', commit(1));
  relay.onReply = () => {
    relay.onReply = (bytes) => bytes;
    return 'cut';
  };
  await expect(journal.append('a', commit(2))).rejects.toThrow();
  expect(await persist(() => journal.append('a', commit(2)))).toBe('conflict');
  expect(await readAll(journal, 'a')).toEqual(events.slice(0, 2));
});

it('asks about no closed stream once a writer has seen it closed', async () => {
  const writer = await opened(url);
  for (let run = 0; run < 20; run++) await writer.append(`s${run}`, { ...commit(1), closes: run > 0 });
  await writer.openStreams();
  await writer.close();
  const relay = await started(startRelay(portOf(url)));
  const reader = await opened(url.replace(`${portOf(url)}`, `${relay.port}`), openJournalReader);
  let replies = '';
  relay.onReply = (bytes) => ((replies += bytes), bytes);
  expect(await reader.openStreams()).toHaveLength(1);
  expect(replies.match(/^MSG /gm)).toHaveLength(2);
});

describe('opening', () => {
  it('refuses a server that says it is too old', async () => {
    const relay = await started(startRelay(portOf(url)));
    relay.onReply = (bytes) => Buffer.from(`${bytes}`.replace(/"version":"[^"]+"/, '"version":"2.9.25"'));
    await expect(openJournal(`nats://127.0.0.1:${relay.port}`)).rejects.toThrow(/2\.9\.25.*Upgrade.*2\.10\.23/);
  });

  it('refuses a server without JetStream', async () => {
    const server = await started(startNatsServer());
    await expect(openJournal(server.url)).rejects.toThrow(/needs JetStream turned on/);
  });

  it("leaves another program's stream alone", async () => {
    await manager.streams.add({ name: streamOf(url), subjects: ['orders'] });
    await expect(openJournal(url)).rejects.toMatchObject({ code: 'not_a_journal' });
  });

  it.each([
    [{ max_age: 3_600e9 }, '', /max_age setting/],
    [{ discard: 'old' }, '', /discard setting/],
    [{ metadata: { belay_journal_format: '2' } }, '', /Upgrade Belay/],
    [{}, '&replicas=3', /replicas=3, but .* has 1/],
  ])('refuses a stream that was changed to %j%s', async (change, option, message) => {
    await opened(url);
    await manager.streams.update(streamOf(url), change);
    await expect(openJournal(url + option)).rejects.toThrow(message);
  });

  it('creates nothing to read or inspect', async () => {
    expect((await inspectJournal(url)).detail).toContain('not created yet');
    await expect(openJournalReader(url)).rejects.toMatchObject({ code: 'journal_missing' });
  });

  it('logs in with the password in the URL, and quotes no wrong one', async () => {
    const server = await started(startJetStream({ config: 'authorization { user: ann, password: "p@ss:w/rd" }' }));
    const login = (password) => server.url.replace('//', `//ann:${password}@`);
    expect(await (await opened(login('p%40ss%3Aw%2Frd'))).openStreams()).toEqual([]);
    const refusal = await openJournal(login('hunter2')).catch((error) => error);
    expect(refusal.message).toMatch(/Authorization Violation/);
    expect(refusal.message).not.toContain('hunter2');
  });
});

it('says that a stream is synced only when every node that holds it says so', async () => {
  const replicated = `${freshJournal(cluster.url)}&replicas=3`;
  await opened(replicated);
  const syncs = async (where, nodes) =>
    (await inspectJournal(where + nodes.map(({ monitor }) => `&monitor=${monitor}`).join(''))).syncsBeforeAck;
  expect(await syncs(url, [])).toBe('unknown');
  expect(await syncs(url, single.nodes)).toBe(false);
  expect(await syncs(url, cluster.nodes)).toBe('unknown');
  expect(await syncs(replicated, cluster.nodes.slice(1))).toBe('unknown');
  expect(await syncs(replicated, cluster.nodes)).toBe(true);
});

it('keeps every acknowledged commit, once, when the leader is killed under racing writers', async () => {
  const replicated = `${freshJournal(cluster.url)}&replicas=3`;
  const writers = [await opened(replicated), await opened(replicated), await opened(replicated)];
  const observer = await connect({ servers: cluster.url.split(',') });
  const { leader } = (await (await jetstreamManager(observer)).streams.info(streamOf(replicated))).cluster;
  await observer.close();

  const doomed = cluster.nodes.find(({ name }) => name === leader);
  cleanUps.push(() => doomed.kill().then(doomed.restart));

  const acknowledged = [];
  await Promise.all(
    writers.map(async (writer, id) => {
      for (let last = EMPTY; last.seq < 120;) {
        const pair = chain(last, [`${id}`, `${id}`]);
        if ((await persist(() => writer.append('a', { events: pair }))) === 'appended') {
          if (acknowledged.push(...pair) === 40) void doomed.kill();
        }
        last = (await persist(() => writer.read('a', last.seq + 1, 999))).at(-1) ?? last;
      }
    }),
  );
  const stored = await readAll(writers[0], 'a');
  expect(stored).toHaveLength(120);
  expect(stored).toEqual(expect.arrayContaining(acknowledged));
  expect(new Set(acknowledged.map(({ seq }) => seq)).size).toBe(acknowledged.length);
  expect(acknowledged.length).toBeGreaterThan(100);
});
