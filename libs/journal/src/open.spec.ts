import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { EMPTY } from '../test/conformance.js';
import { chain } from './port/chain.js';
import { inspectJournal, openJournal, openJournalReader } from './open.js';

const folder = mkdtempSync(join(tmpdir(), 'belay-open-'));
afterAll(() => rmSync(folder, { recursive: true }));

it('takes a path for a SQLite file, which only a writer creates', async () => {
  const file = join(folder, 'journal.sqlite');
  expect(await inspectJournal(file)).toMatchObject({ store: 'sqlite', syncsBeforeAck: true });
  await expect(openJournalReader(file)).rejects.toMatchObject({ code: 'journal_missing' });
  expect(existsSync(file)).toBe(false);

  const [writer, reader] = [await openJournal(file), await openJournalReader(file)];
  await writer.append('a', { events: chain(EMPTY, ['1']) });
  expect(await reader.openStreams()).toEqual([{ stream: 'a', seq: 1, closedAtSeq: null }]);
  await Promise.all([writer.close(), reader.close()]);
});

it.each([
  ['postgres://ann:hunter2@db.invalid', /names no store/],
  ['nats://ann:hunter2', /not of the form/],
  ['nats://ann:hunter2/x@db.invalid', /Percent-encode/],
  ['nats://ann:hunter2%@db.invalid', /stray %/],
  ['nats://db.invalid?password=hunter2', /unknown option/],
  ['nats://ann:hunter2@db.invalid?replicas=many', /1 to 5/],
  ['nats://ann:hunter2@db.invalid?stream=a.b', /stream name/],
  ['kurrentdb://ann:hunter2', /not of the form/],
  ['kurrentdb://ann:hunter2@db.invalid?colour=red', /unknown option/],
  ['kurrentdb://ann:hunter2@db.invalid?tls=maybe', /client refuses/],
  ['esdb://ann:hunter2@db.invalid?nodePreference=follower', /may be behind/],
])('refuses %s without quoting the password', async (url, message) => {
  const refusal = await openJournal(url).catch((error) => error);
  expect(refusal).toMatchObject({ name: 'JournalRefused', message: expect.stringMatching(message) });
  expect(inspect(refusal)).not.toContain('hunter2');
});
