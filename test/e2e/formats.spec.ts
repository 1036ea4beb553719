import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { useInstallation } from '../support/belay.js';
import { runSql } from '../support/sqlite.js';

// Each folder was written by the release that introduced its format, and must never be written again.
const FORMATS = fileURLToPath(new URL('../fixtures/formats', import.meta.url));
const user = useInstallation();

describe('what format 1 stored', () => {
  const file = (name) => join(FORMATS, '1', name);
  const [replayed, investigated] = ['replay.json', 'forensics.json'].map((name) =>
    JSON.parse(readFileSync(file(name), 'utf8')),
  );
  const { runId } = replayed;

  async function expectWhole(source) {
    expect((await user.json('verify', source, '--key', file('data/seal.pub'))).items).toMatchObject([
      { ok: true, events: replayed.seq, recordings: 2 },
    ]);
    expect((await user.json('replay', source, '--screen', 'builder')).items).toMatchObject([replayed]);
    expect((await user.json('forensics', source)).items).toMatchObject([investigated]);
  }

  it('opens whole from its export', () => expectWhole(file('export.jsonl')));

  it('opens whole from its data folder, beside the runs that a server adds today', async () => {
    cpSync(file('data'), user.data, { recursive: true });
    await user.up();
    await user.ended(await user.start(['true']));
    expect((await user.json('runs')).items.map(({ status }) => status)).toEqual(['ended', 'ended', 'ended']);
    await expectWhole(runId);
  });

  it('is refused, and left as it is, when it claims to be of a format that is not known yet', async () => {
    user.write('newer.jsonl', readFileSync(file('export.jsonl'), 'utf8').replace(/"version":\d+/, '"version":999'));
    expect((await user.json('verify', 'newer.jsonl')).error).toBe('export_too_new');
    cpSync(file('data'), user.data, { recursive: true });
    const journal = join(user.data, 'journal.sqlite');
    runSql(journal, 'PRAGMA user_version = 999');
    const before = readFileSync(journal);
    expect((await user.json('up', '--port', '0')).error).toBe('journal_too_new');
    expect(readFileSync(journal).equals(before)).toBe(true);
  });
});

it('a plan with hooks that format 1 stored still verifies, and gives the same report', async () => {
  const file = (name) => join(FORMATS, '1', 'plan', name);
  const report = JSON.parse(readFileSync(file('report.json'), 'utf8'));
  cpSync(file('data'), user.data, { recursive: true });
  for (const source of [file('export.jsonl'), report.runId]) {
    expect((await user.json('verify', source, '--key', file('data/seal.pub'))).items).toMatchObject([
      { ok: true, events: report.seq },
    ]);
  }
  expect((await user.json('plan', 'show', report.runId)).items).toMatchObject([report]);
  expect((await user.belay(['replay', file('export.jsonl')])).stdout).toMatch(
    /Hook announce ran[^]*Hook tidy: failed with exit code 3/,
  );
});

it('what format 2 stored opens whole: a recording in segments, one of them taken over from a lost runner, and a patch', async () => {
  const file = (name) => join(FORMATS, '2', name);
  const replayed = JSON.parse(readFileSync(file('replay.json'), 'utf8'));
  cpSync(file('data'), user.data, { recursive: true });
  for (const source of [file('export.jsonl'), replayed.runId]) {
    expect((await user.json('verify', source, '--key', file('data/seal.pub'))).items).toMatchObject([
      { ok: true, events: replayed.seq, recordings: 1, notes: [expect.stringContaining('lost its runner')] },
    ]);
    expect((await user.json('replay', source, '--screen', 'builder')).items).toMatchObject([replayed]);
    expect((await user.belay(['diff', source])).stdout).toContain('+built');
  }
});
