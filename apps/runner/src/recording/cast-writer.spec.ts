import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { localFiles } from '#archive/local-files';
import { screensOf } from '#archive/screens';
import { verifyRecording } from '#archive/verify-recording';
import { parseCast, Screen } from '#terminal';
import { recordingPath } from '../../../../test/support/recordings.js';
import { CastWriter } from './cast-writer.js';

const NAME = 'agent.1.abc123.cast.gz';
const SECRET = 'tern-8812-slate';
let root;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'belay-cast-'))));
afterEach(() => rmSync(root, { recursive: true }));

const file = () => join(root, 'run', NAME);
const files = () => localFiles({ recordingsFolder: root }, 'run');

/** A writer with tiny segments. `indexed` is what the journal would hold of its recording. */
function recording({ textBytes = 200, indexed = { recording: { name: NAME }, segments: [] }, ...plan } = {}) {
  const caps = { textBytesMax: Infinity, storedBytesMax: Infinity };
  mkdirSync(join(root, 'run'), { recursive: true });
  const writer = new CastWriter(
    { name: NAME, startedAt: 0, folder: join(root, 'run'), size: { cols: 40, rows: 6 }, ...caps, ...plan },
    ({ written, segment, finished, failed }) => {
      if (written) indexed.progress = written;
      if (segment) indexed.segments.push(segment);
      if (finished) Object.assign(indexed, finished, finished.truncated && { cut: 'capped' });
      if (failed) Object.assign(indexed, { cut: 'failed' });
    },
    { textBytes, ms: 600_000 },
  );
  const take = (entries, bytes = Buffer.alloc(0), more = {}) => writer.take({ entries, bytes, next: 'pause', ...more });
  const print = (atMs, text, more) => take([{ atMs, length: Buffer.byteLength(text) }], Buffer.from(text), more);
  return {
    indexed,
    take,
    print,
    end: () => take([], undefined, { next: 'end' }),
    async count(from, to) {
      for (let line = from; line <= to; line++) await print(line * 1000, `line ${line}\r\n`);
    },
    lastLines: async (...seconds) =>
      (
        await screensOf(
          files(),
          indexed,
          seconds.map((at) => at * 1000),
        )
      ).map(({ text, why }) => why ?? text.split('\n').slice(-2).join()),
    verify: () => verifyRecording(files(), indexed),
  };
}

const outputIn = (text) =>
  parseCast(text)
    .events.map(({ bytes = '' }) => bytes.toString())
    .join('');

it('writes one gzip file that unpacks to asciicast, and opens any moment from its segment alone', async () => {
  const { count, end, indexed, lastLines, verify } = recording();
  await count(1, 40);
  await end();
  expect(outputIn(gunzipSync(readFileSync(file())).toString())).toBe(
    Array.from({ length: 40 }, (_, at) => `line ${at + 1}\r\n`).join(''),
  );
  expect(await verify()).toEqual({ isIntact: true, notes: [] });

  const [first, second] = indexed.segments;
  writeFileSync(file(), readFileSync(file()).fill(0, first.bytes - 20, first.bytes));
  const begins = second.fromMs / 1000;
  expect(await lastLines(1, begins, 40, Infinity)).toEqual([
    expect.stringContaining('does not match'),
    `line ${begins - 1},line ${begins}`,
    'line 39,line 40',
    'line 39,line 40',
  ]);
  expect((await verify()).problem.code).toBe('recording_changed');
});

it.each([
  ['claude', 'shell-allow'],
  ['codex', 'shell-allow'],
  ['opencode', 'shell-allow'],
])('shows the same screens of %s from segments as from the start', async (agent, name) => {
  const { size, events } = parseCast(readFileSync(recordingPath(agent, `${name}.cast`), 'utf8'));
  const { take, print, end, indexed } = recording({ size, textBytes: 1 });
  const every = Math.ceil(events.length / 12);
  for (let at = 0; at < events.length; at += every) {
    await print(at, Buffer.concat(events.slice(at, at + every).flatMap(({ bytes }) => bytes ?? [])));
    await take([{ atMs: at, prompt: true }]);
  }
  await end();
  expect(indexed.segments.length).toBeGreaterThan(8);
  const whole = parseCast(gunzipSync(readFileSync(file())).toString());
  const screen = new Screen(size);
  for (const [index, { atMs, bytes }] of whole.events.entries()) {
    screen.write(bytes);
    if (whole.events[index + 1]?.atMs !== atMs)
      expect(await screensOf(files(), indexed, [atMs])).toEqual([{ text: screen.text().trimEnd() }]);
  }
});

it.each([
  ['a scrolling region', 'top\x1b[2;3r\x1b[3Ha ', '\r\nb\r\nc ', 'top\nb\nc'],
  ['a saved cursor', 'one \x1b7\r\ntwo ', '\x1b8more ', 'one more\ntwo'],
  ['line drawing', '\x1b(0qq ', 'qq ', '── ──'],
  ['the other screen', 'shell \x1b[?1049h\x1b[Heditor ', '\x1b[?1049lback ', 'shell back'],
])('carries %s into the next segment', async (_, before, after, text) => {
  const { print, indexed } = recording({ textBytes: 90 });
  await print(1, `\x1b[m\x1b[m\x1b[m${before}`);
  await print(2, after);
  expect([indexed.segments.length, await screensOf(files(), indexed, [2])]).toEqual([1, [{ text }]]);
});

it('ends a segment by its age', async () => {
  const { print, indexed } = recording({ textBytes: Infinity });
  for (const atMs of [5, 599_000, 601_000]) await print(atMs, 'a\r\n');
  expect(indexed.segments).toMatchObject([{ fromMs: 5, untilMs: 599_000 }]);
});

it('hides a secret that straddles segments, and one that only the screen shows whole', async () => {
  const { take, print, end, indexed } = recording({ textBytes: 1 });
  await print(1, 'one tern-88', { secrets: [SECRET] });
  await print(2, '12-slate two\r\n');
  await print(3, '\x1b[3;8H12-slate \x1b[3;1Htern-88\x1b[5H ');
  await take([{ atMs: 3, prompt: true }]);
  await print(4, 'three\r\n');
  await end();
  expect(indexed.segments).toHaveLength(5);
  expect(gunzipSync(readFileSync(file())).toString()).not.toContain(SECRET);
  expect((await screensOf(files(), indexed, [4]))[0].text).toBe('one [REDACTED] two\n\n[REDACTED]\n\n three');
});

it.each(['textBytesMax', 'storedBytesMax'])('stops at its %s, under a later runner too', async (cap) => {
  const lost = recording({ [cap]: 1500 });
  await lost.count(1, 10);
  const { count, end, lastLines, verify } = recording({
    [cap]: 1500,
    resumedAt: lost.indexed.progress,
    indexed: lost.indexed,
  });
  await count(11, 200);
  await end();
  const stored = readFileSync(file());
  expect((cap === 'textBytesMax' ? gunzipSync(stored) : stored).length).toBeLessThanOrEqual(1500);
  expect(await lastLines(12, 200)).toEqual(['line 11,line 12', expect.stringContaining('size cap')]);
  expect((await verify()).notes.at(-1)).toContain('size cap');
});

describe('a recording whose runner was lost', () => {
  let lost;
  beforeEach(async () => {
    lost = recording();
    await lost.count(1, 21);
  });

  it('plays to its end, and is checked up to its last segment', async () => {
    expect(await lost.lastLines(Infinity)).toEqual(['line 20,line 21']);
    expect(await lost.verify()).toEqual({ isIntact: false, notes: [expect.stringContaining('its last segment')] });
    truncateSync(file(), lost.indexed.segments[0].bytes + 1);
    expect((await lost.verify()).problem.code).toBe('recording_changed');
  });

  it('plays to its end if it stops between segments', async () => {
    const { from, bytes, untilMs } = lost.indexed.segments.at(-1);
    truncateSync(file(), from + bytes);
    expect(await lost.lastLines(Infinity)).toEqual([`line ${untilMs / 1000 - 1},line ${untilMs / 1000}`]);
  });

  it.each([
    ['as it was left', () => undefined],
    ['with a torn last write', () => appendFileSync(file(), Buffer.from([0, 200, 0, 55, 255, 91, 50]))],
    ['when the report of a segment was lost too', () => lost.indexed.segments.pop()],
  ])('is taken over %s, and verifies', async (_, mishap) => {
    mishap();
    const { count, end, lastLines, verify } = recording({ resumedAt: lost.indexed.progress, indexed: lost.indexed });
    await count(22, 30);
    await end();
    const seconds = Array.from({ length: 29 }, (_, at) => at + 2);
    expect(await lastLines(...seconds)).toEqual(seconds.map((at) => `line ${at - 1},line ${at}`));
    expect(await verify()).toEqual({ isIntact: true, notes: [expect.stringContaining('lost its runner')] });
  });

  it('says from where the next runner must repeat the output, and then hides a secret that was half printed', async () => {
    const { outputBytes } = lost.indexed.progress;
    await lost.print(22_000, 'é --password Zq81');
    expect(lost.indexed.progress.outputBytes).toBe(outputBytes + Buffer.byteLength('é --password '));
    const { print, lastLines } = recording({ resumedAt: lost.indexed.progress, indexed: lost.indexed });
    await print(23_000, 'Zq81xk22Lm\r\n');
    expect(await lastLines(23)).toEqual(['line 21,é --password [REDACTED]']);
  });

  it.each([
    ['had finished it', () => lost.end()],
    [
      'had reported nothing of it',
      () => Object.assign(lost.indexed, { segments: [], progress: { outputBytes: 0, fileBytes: 0 } }),
    ],
  ])('is taken over if that runner %s', async (_, mishap) => {
    await mishap();
    const { count, end, lastLines, verify } = recording({ resumedAt: lost.indexed.progress, indexed: lost.indexed });
    await count(22, 23);
    await end();
    expect([await lastLines(23), await verify()]).toEqual([['line 22,line 23'], { isIntact: true, notes: [] }]);
  });
});
