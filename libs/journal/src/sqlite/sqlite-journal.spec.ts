import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { openDatabase, runSql } from '../../../../test/support/sqlite.js';
import { describeJournal, EMPTY } from '../../test/conformance.js';
import { chain } from '../port/chain.js';
import { readVerified } from '../read-verified.js';
import { SqliteJournal } from './sqlite-journal.js';

const here = dirname(fileURLToPath(import.meta.url));
const root = fs.mkdtempSync(join(tmpdir(), 'belay-journal-'));
const newFile = () => join(fs.mkdtempSync(join(root, 'store-')), 'journal.db');
const FRAME_BYTES = 24 + 4096;
const events = chain(
  EMPTY,
  Array.from({ length: 12 }, (_, index) => `"event ${index + 1}"`),
);
const pair = (index) => ({ events: events.slice(2 * index, 2 * index + 2) });

let file;
beforeEach(() => void (file = newFile()));
afterAll(() => fs.rmSync(root, { recursive: true }));

async function verified(journal, stream = 'a') {
  const all = [];
  try {
    for await (const page of readVerified(journal, stream)) all.push(...page);
    return all;
  } finally {
    await journal.close();
  }
}

function refusalOf(open) {
  try {
    void open().close();
    return { code: 'opened' };
  } catch (error) {
    return error;
  }
}

describeJournal('SQLite', () => {
  const store = newFile();
  return () => SqliteJournal.open(store);
});

describe('the file', () => {
  it('is private, as are its side files and a folder made for it', async () => {
    const folder = join(dirname(file), 'new');
    const journal = SqliteJournal.open(join(folder, 'j'));
    await journal.append('a', pair(0));
    const modes = ['.', 'j', 'j-wal', 'j-shm'].map((name) => fs.statSync(join(folder, name)).mode & 0o777);
    await journal.close();
    expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
  });

  it('is synced at every commit, also after reopening', async () => {
    await SqliteJournal.open(file).close();
    const journal = SqliteJournal.open(file);
    expect(journal['db'].prepare('PRAGMA synchronous').get().synchronous).toBe(2);
    await journal.close();
  });

  it('keeps nothing of a run that was removed', async () => {
    const journal = SqliteJournal.open(file);
    await journal.append('kept', pair(0));
    await journal.append('pruned', {
      events: chain(EMPTY, Array(50).fill(`"${'private '.repeat(40)}"`)),
      closes: true,
    });
    await journal.close();
    expect(fs.readFileSync(file, 'latin1').includes('private')).toBe(true);
    const again = SqliteJournal.open(file);
    expect(await again.remove('pruned')).toBe('removed');
    await again.close();
    expect(fs.readFileSync(file, 'latin1').includes('private')).toBe(false);
  });

  it('takes appends that wait together in one transaction', async () => {
    const journal = SqliteJournal.open(file);
    await journal.append('first', pair(0));
    const before = fs.statSync(`${file}-wal`).size;
    await Promise.all(Array.from({ length: 20 }, (_, index) => journal.append(`s${index}`, pair(0))));
    expect((fs.statSync(`${file}-wal`).size - before) / FRAME_BYTES).toBeLessThan(20);
    await journal.close();
  });

  it.each([
    ['text', 'not_a_journal', () => fs.writeFileSync(file, 'my notes\n'.repeat(100))],
    ['a single byte', 'not_a_journal', () => fs.writeFileSync(file, '\n')],
    ["another program's database", 'not_a_journal', () => runSql(file, 'CREATE TABLE events (x)')],
    [
      'a newer format',
      'journal_too_new',
      () =>
        SqliteJournal.open(file)
          .close()
          .then(() => runSql(file, 'PRAGMA user_version = 2')),
    ],
  ])('is refused and left alone when it holds %s', async (_, code, create) => {
    await create();
    fs.chmodSync(file, 0o644);
    const snapshot = () => [fs.readFileSync(file, 'hex'), fs.statSync(file).mode];
    const before = snapshot();
    expect(refusalOf(() => SqliteJournal.open(file))).toMatchObject({ code, message: expect.stringContaining(file) });
    expect(refusalOf(() => SqliteJournal.openReadOnly(file))).toMatchObject({ code });
    expect(snapshot()).toEqual(before);
  });

  it('holds every commit by itself once the journal is closed', async () => {
    const journal = SqliteJournal.open(file);
    await journal.append('a', pair(0));
    await journal.close();
    const copy = newFile();
    fs.copyFileSync(file, copy);
    expect(await verified(SqliteJournal.openReadOnly(copy))).toEqual(pair(0).events);
  });

  it('may have characters in its path that mean something in a URL', async () => {
    const odd = join(dirname(file), 'a b?mode=ro#%41é');
    const journal = SqliteJournal.open(odd);
    await journal.append('a', pair(0));
    await journal.close();
    expect(await verified(SqliteJournal.openReadOnly(odd))).toEqual(pair(0).events);
    expect(fs.statSync(odd).size).toBeGreaterThan(0);
  });

  it('cuts neither a name nor an event short at a NUL character', async () => {
    const journal = SqliteJournal.open(file);
    await journal.append('a', pair(0));
    expect([await journal.read('a\0b', 1, 10), await journal.findStreams('\0', 10)]).toEqual([[], []]);
    await expect(journal.append('b', { events: chain(EMPTY, ['1\0']) })).rejects.toThrow('NUL');
    await journal.close();
  });

  it('is not created by a reader', () => {
    expect(refusalOf(() => SqliteJournal.openReadOnly(file))).toMatchObject({ code: 'journal_missing' });
    expect(fs.readdirSync(dirname(file))).toEqual([]);
  });

  it('shows a reader later appends, and takes them again once a lock has gone', async () => {
    const journal = SqliteJournal.open(file);
    const reader = SqliteJournal.openReadOnly(file);
    const locker = openDatabase(file);
    locker.exec('BEGIN IMMEDIATE');
    await expect(journal.append('a', pair(0))).rejects.toMatchObject({ code: 'SQLITE_BUSY' });
    expect(await reader.read('a', 1, 10)).toEqual([]);
    locker.close();
    expect(await journal.append('a', pair(0))).toBe('appended');
    expect(await verified(reader)).toEqual(pair(0).events);
    await journal.close();
  });
});

describe('damage', () => {
  /** The files as a crash after five commits leaves them, and the log's length after each commit. */
  async function crashed() {
    const journal = SqliteJournal.open(file);
    const ends = [];
    for (let index = 0; index < 5; index++) {
      await journal.append('a', pair(index));
      const log = fs.readFileSync(`${file}-wal`);
      // Frames of an earlier round, with another salt, may follow.
      let end = 32;
      while (end < log.length && log.compare(log, 16, 24, end + 8, end + 16) === 0) end += FRAME_BYTES;
      ends.push(end);
    }
    const [database, log] = [fs.readFileSync(file), fs.readFileSync(`${file}-wal`)];
    await journal.close();
    const withLog = (bytes) => {
      const copy = newFile();
      fs.writeFileSync(copy, database);
      fs.writeFileSync(`${copy}-wal`, bytes);
      return copy;
    };
    return { log, ends, withLog };
  }

  const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 0xff, at, at + 1);

  it('at the end of the log loses whole commits only, and the journal goes on', async () => {
    const { log, ends, withLog } = await crashed();
    const cuts = ends.flatMap((end) => [0, 1, 5, 4096, 4097, FRAME_BYTES, FRAME_BYTES + 1].map((cut) => end - cut));
    for (const length of [0, 10, 32, ...cuts]) {
      const kept = ends.filter((end) => end <= length).length;
      const copy = withLog(log.subarray(0, length));
      const journal = SqliteJournal.open(copy);
      expect(await journal.append('a', pair(kept))).toBe('appended');
      await journal.close();
      expect(await verified(SqliteJournal.openReadOnly(copy))).toEqual(events.slice(0, 2 * kept + 2));
    }
  });

  it('inside the last commit is taken for a torn write', async () => {
    const { log, ends, withLog } = await crashed();
    expect(await verified(SqliteJournal.open(withLog(flipped(log, ends[3] + 100))))).toEqual(events.slice(0, 8));
  });

  it('in the middle of the log is refused, where SQLite would drop what follows', async () => {
    const { log, ends, withLog } = await crashed();
    for (const at of [0, 17, 25, 32, ends[0] + 9, ends[1] + 17, ends[2] - 1, ends[3] - 100]) {
      const copy = withLog(flipped(log, at));
      expect(refusalOf(() => SqliteJournal.open(copy))).toMatchObject({ code: 'journal_file_damaged' });
      expect(refusalOf(() => SqliteJournal.openReadOnly(copy))).toMatchObject({ code: 'journal_file_damaged' });
      expect(fs.readFileSync(`${copy}-wal`).equals(flipped(log, at))).toBe(true);
    }
  });

  it.each(['body', 'hash'])("behind a NUL character in an event's %s breaks the chain", async (column) => {
    await crashed();
    runSql(file, `UPDATE events SET ${column} = ${column} || char(0) || 'more' WHERE seq = 5`);
    await expect(verified(SqliteJournal.open(file))).rejects.toMatchObject({ code: 'journal_broken_link', seq: 5 });
  });

  it.each([
    ['an event', (at) => at + 1, { code: 'journal_broken_link', seq: 5 }],
    ["a page's header", (at) => at - (at % 4096), { code: 'journal_unreadable', seq: 1 }],
  ])('to %s in the database is an error', async (_, place, error) => {
    await crashed();
    const database = fs.readFileSync(file);
    fs.writeFileSync(file, flipped(database, place(database.indexOf('"event 5"'))));
    await expect(verified(SqliteJournal.open(file))).rejects.toMatchObject({ stream: 'a', ...error });
  });
});

describe('whose files change while it is open', () => {
  const log = () => `${file}-wal`;
  const replace = (path) => (fs.copyFileSync(path, `${path}.copy`), fs.renameSync(`${path}.copy`, path));
  let journal, older;

  beforeEach(async () => {
    journal = SqliteJournal.open(file);
    await journal.append('a', pair(0));
    older = { database: fs.readFileSync(file), log: fs.readFileSync(log()) };
    await journal.append('large', { events: chain(EMPTY, [`"${'x'.repeat(50_000)}"`]) });
    journal['db'].exec('PRAGMA wal_checkpoint(RESTART)');
    await journal.append('a', pair(1));
  });
  afterEach(() => journal.close());

  it.each([
    ['its folder is removed', () => fs.rmSync(dirname(file), { recursive: true })],
    ['its folder is moved', () => fs.renameSync(dirname(file), `${dirname(file)}.moved`)],
    ['the database is removed', () => fs.rmSync(file)],
    ['the database is replaced by a copy', () => replace(file)],
    ['the database is emptied', () => fs.truncateSync(file)],
    ['the database is overwritten by an older copy', () => fs.writeFileSync(file, older.database)],
    ['the log is removed', () => fs.rmSync(log())],
    ['the log is replaced by a copy', () => replace(log())],
    ['the log is emptied', () => fs.truncateSync(log())],
    ['the log is cut', () => fs.truncateSync(log(), 32 + FRAME_BYTES)],
    ['the log is zeroed', () => fs.writeFileSync(log(), Buffer.alloc(fs.statSync(log()).size))],
    ["the log's index is removed", () => fs.rmSync(`${file}-shm`)],
  ])('stores nothing more once %s', async (_, change) => {
    journal.checkFiles();
    change();
    for (let tries = 0; tries < 2; tries++)
      await expect(journal.append('a', pair(2))).rejects.toMatchObject({ code: 'journal_displaced' });
    expect(() => journal.checkFiles()).toThrow(file);
  });

  it('goes on once the file is moved back', async () => {
    fs.renameSync(file, `${file}.away`);
    await expect(journal.append('a', pair(2))).rejects.toMatchObject({ code: 'journal_displaced' });
    fs.renameSync(`${file}.away`, file);
    expect(await journal.append('a', pair(2))).toBe('appended');
  });

  it('saves the commits of a removed log when it is closed', async () => {
    fs.rmSync(log());
    await journal.close();
    const copy = newFile();
    fs.copyFileSync(file, copy);
    expect(await verified(SqliteJournal.openReadOnly(copy))).toEqual(events.slice(0, 4));
  });

  it('takes neither a checkpoint nor a VACUUM by another program for a loss', async () => {
    runSql(file, 'DELETE FROM events WHERE length(body) > 1000; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    expect(await journal.append('a', pair(2))).toBe('appended');
    expect(await journal.append('a', pair(3))).toBe('appended');
  });

  it.each([
    ['empty', (copy) => fs.writeFileSync(copy, '')],
    ['missing', () => undefined],
  ])('is not begun anew if it is %s beside its log', (_, leave) => {
    const copy = newFile();
    leave(copy);
    fs.writeFileSync(`${copy}-wal`, older.log);
    const refusal = { code: 'journal_file_damaged', message: expect.stringContaining('belay restore') };
    expect(refusalOf(() => SqliteJournal.open(copy))).toMatchObject(refusal);
    expect(refusalOf(() => SqliteJournal.openReadOnly(copy))).toMatchObject(refusal);
    expect(fs.readFileSync(`${copy}-wal`).equals(older.log)).toBe(true);
  });
});

describe('with other processes', () => {
  const children = [];

  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  function startWriter(stream, commits) {
    const args = [join(here, '../../test/writer.js'), file, stream, `${commits}`];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    children.push(child);
    let output = '';
    child.stdout.on('data', (bytes) => (output += bytes));
    const acknowledged = () => [...output.matchAll(/appended (\d+)\n/g)].map(([, seq]) => Number(seq));
    const until = async (holds) => {
      while (!holds(output)) await sleep(2);
    };
    return { child, acknowledged, until, closed: once(child, 'close') };
  }

  it('is created once and has one winner for each place when they all start together', async () => {
    const writers = ['a', 'a', 'a', 'b'].map((stream) => startWriter(stream, 200));
    expect(await Promise.all(writers.map(({ closed }) => closed))).toEqual(Array(4).fill([0, null]));
    const stored = await verified(SqliteJournal.openReadOnly(file));
    const racers = writers.slice(0, 3);
    expect(racers.flatMap(({ acknowledged }) => acknowledged())).toHaveLength(200);
    for (const { child, acknowledged } of racers) {
      expect(acknowledged().filter((seq) => JSON.parse(stored[seq - 1].body).pid !== child.pid)).toEqual([]);
    }
    expect(await verified(SqliteJournal.openReadOnly(file), 'b')).toHaveLength(600);
  });

  it('keeps every acknowledged commit, and no part of another, when a writer is killed', async () => {
    for (let round = 0; round < 5; round++) {
      const writer = startWriter('a', Infinity);
      await writer.until(() => writer.acknowledged().length > 100);
      await SqliteJournal.openReadOnly(file).close();
      writer.child.kill('SIGKILL');
      await writer.closed;
      const stored = await verified(round % 2 ? SqliteJournal.open(file) : SqliteJournal.openReadOnly(file));
      expect([0, 3]).toContain(stored.length - writer.acknowledged().at(-1));
    }
  });

  // A limit on file size fails writes as a full disk does, and needs no privileges.
  const withPrlimit = spawnSync('prlimit', ['--version']).status === 0 ? it : it.skip;
  withPrlimit('rejects appends while nothing can be written, and goes on afterwards', async () => {
    const writer = startWriter('a', Infinity);
    const limit = (bytes) => execFileSync('prlimit', ['--pid', `${writer.child.pid}`, `--fsize=${bytes}:`]);
    await writer.until((output) => output.includes('appended'));
    limit(10_000);
    await writer.until((output) => /SQLITE_(FULL|IOERR)/.test(output));
    limit('unlimited');
    await writer.until((output) => /SQLITE_(FULL|IOERR).*\nappended/.test(output));
    writer.child.kill('SIGKILL');
    await writer.closed;
    const stored = await verified(SqliteJournal.open(file));
    expect([0, 3]).toContain(stored.length - writer.acknowledged().at(-1));
  });
});
