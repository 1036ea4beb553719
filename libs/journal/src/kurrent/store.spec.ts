import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jsonEvent, KurrentDBClient } from '@kurrent/kurrentdb-client';
import { KurrentStandIn } from '../../../../test/support/kurrent-stand-in.js';
import { startRelay } from '../../../../test/support/relay.js';
import { describeJournal, EMPTY } from '../../test/conformance.js';
import { freshJournal, persist, readAll } from '../../test/helpers.js';
import { chain } from '../port/chain.js';
import { inspectJournal, openJournal, openJournalReader } from '../open.js';

const real = process.env.KURRENTDB_URL;
const events = chain(EMPTY, ['1', '2', '3']);
const commit = (seq) => ({ events: [events[seq - 1]] });

let standIn, journal;
beforeEach(async () => void (standIn = await new KurrentStandIn().start()));
afterEach(async () => {
  await journal?.close();
  standIn.stop();
});

describeJournal(real ? 'KurrentDB' : "KurrentDB's client on a stand-in", () => {
  const url = freshJournal(real ?? standIn.url);
  return () => openJournal(url);
});

describe('on the stand-in, the store', () => {
  async function addForeignEvent(stream) {
    const client = KurrentDBClient.connectionString(standIn.url);
    await client.appendToStream(stream, jsonEvent({ type: 'OrderPlaced', data: {} }));
    await client.dispose();
  }

  it("refuses a commit over the server's limit whole, and stores it once the limit is raised", async () => {
    const large = chain(EMPTY, Array(256).fill(`"${'x'.repeat(16_384)}"`));
    journal = await openJournal(standIn.url);
    await expect(journal.append('a', { events: large })).rejects.toMatchObject({
      name: 'CommitTooLarge',
      message: expect.stringMatching(/1048576 bytes.*MaxAppendSize/),
    });
    expect([await journal.read('a', 1, 1), await journal.openStreams()]).toEqual([[], []]);
    standIn.maxAppendBytes = 8 * 1024 * 1024;
    expect(await journal.append('a', { events: large })).toBe('appended');
    expect(await readAll(journal, 'a')).toEqual(large);
  });

  it('stores a commit once when its acknowledgement is lost and it is sent again', async () => {
    const relay = await startRelay(standIn.port);
    try {
      journal = await openJournal(standIn.url.replace(`${standIn.port}`, `${relay.port}`));
      await journal.append('a', commit(1));
      relay.onReply = (bytes) => (bytes.includes('belay-a') ? 'cut' : bytes);
      await expect(journal.append('a', commit(2))).rejects.toThrow();
      relay.onReply = (bytes) => bytes;
      expect(await persist(() => journal.append('a', commit(2)))).toBe('conflict');
      expect(await readAll(journal, 'a')).toEqual(events.slice(0, 2));
    } finally {
      await relay.stop();
    }
  });

  it("appends although its clock is a day behind the server's", async () => {
    standIn.clockAheadMs = 24 * 60 * 60 * 1000;
    journal = await openJournal(standIn.url);
    expect(await journal.append('a', commit(1))).toBe('appended');
  });

  it('logs in with a percent-encoded user and password to read and to write, and not with a wrong one', async () => {
    const [user, password] = ['ops@belay', 'p@ss:/%41 é?'];
    const folder = mkdtempSync(join(tmpdir(), 'belay-kurrent-'));
    try {
      standIn.stop();
      standIn.requireLogin(`${user}:${password}`, folder);
      await standIn.start();
      const withPassword = (text) => standIn.url.replace('//', `//${encodeURIComponent(user)}:${text}@`);
      await expect(openJournal(withPassword('wrong'))).rejects.toThrow('the user and password');
      await expect(openJournal(withPassword('100%'))).rejects.toThrow('Write it as %25');
      journal = await openJournal(withPassword(encodeURIComponent(password)));
      await journal.append('a', { events });
      expect(await readAll(journal, 'a')).toEqual(events);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  it('rejects while the server is down, and goes on when it is back', async () => {
    journal = await openJournal(standIn.url);
    await journal.append('a', commit(1));
    standIn.stop();
    await expect(journal.append('a', commit(2))).rejects.toThrow();
    await expect(journal.openStreams()).rejects.toThrow();
    await standIn.start();
    expect(await persist(() => journal.append('a', commit(2)))).toBe('appended');
  });

  it('leaves no rejection unhandled when a burst of appends meets a connection that stalls and breaks', async () => {
    const names = Array.from({ length: 24 }, (_, index) => `s${index}`);
    const relay = await startRelay(standIn.port);
    journal = await openJournal(standIn.url.replace(`${standIn.port}`, `${relay.port}`));
    for (const name of names) await journal.append(name, commit(1));
    const large = { events: chain(events[0], [`"${'x'.repeat(100_000)}"`]) };
    relay.stall();
    const burst = Promise.allSettled(names.map((name) => journal.append(name, large)));
    await new Promise(setImmediate);
    await relay.stop();
    expect((await burst).map(({ status }) => status)).toEqual(names.map(() => 'rejected'));
  });

  it('reports an event that another program added as damage', async () => {
    journal = await openJournal(standIn.url);
    await journal.append('a', commit(1));
    await addForeignEvent('belay-a');
    await expect(readAll(journal, 'a')).rejects.toMatchObject({ code: 'journal_broken_link', seq: 2 });
  });

  it("leaves another program's stream alone", async () => {
    await addForeignEvent('belay.catalogue');
    await expect(openJournal(standIn.url)).rejects.toMatchObject({ code: 'not_a_journal' });
  });

  it('creates nothing to read or inspect, and does not claim that the server syncs', async () => {
    const url = standIn.url.replace('kurrentdb', 'esdb');
    expect(await inspectJournal(url)).toMatchObject({ store: 'kurrentdb', syncsBeforeAck: 'unknown' });
    await expect(openJournalReader(url)).rejects.toMatchObject({ code: 'journal_missing' });
  });

  it('names a server that is down, but not the password', async () => {
    standIn.stop();
    const { message } = await openJournal(standIn.url.replace('//', '//ann:hunter2@')).catch((error) => error);
    expect(message).toContain(`127.0.0.1:${standIn.port} cannot be opened`);
    expect(message).not.toContain('hunter2');
  });
});
