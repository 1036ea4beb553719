import { mkdtempSync, rmSync, statSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemEntropy } from '#platform/system';
import { FileLedgers } from './file-ledgers.js';

const attempt = (deliveryId) => ({ deliveryId, at: 1 });
let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'belay-ledgers-'))));
afterEach(() => rmSync(folder, { recursive: true }));
const ledgers = () => new FileLedgers(folder, systemEntropy);

it("lets a later runner read one delivery's entries", async () => {
  const ledger = ledgers().open('run');
  for (const id of ['run-w1', 'run-w10']) ledger.note(attempt(id));
  expect(await ledgers().read('run', 'run-w1', ledger.identity.id)).toEqual({
    identity: ledger.identity,
    entries: [attempt('run-w1')],
  });
});

it('is not the same ledger once its file was deleted, even if another has taken its name', async () => {
  const { identity } = ledgers().open('run');
  rmSync(join(folder, 'run.jsonl'));
  expect(await ledgers().read('run', 'run-w1', identity.id)).toEqual({ entries: [] });
  ledgers().open('run');
  expect(await ledgers().read('run', 'run-w1', identity.id)).toEqual({ entries: [] });
});

it.each([1, 5, 20])('does not let an entry that lost its last %i bytes swallow the next', async (cut) => {
  const ledger = ledgers().open('run');
  ledger.note(attempt('run-w1'));
  const file = join(folder, 'run.jsonl');
  truncateSync(file, statSync(file).size - cut);
  ledger.note(attempt('run-w2'));
  expect((await ledgers().read('run', 'run-w2', ledger.identity.id)).entries).toEqual([attempt('run-w2')]);
});

it('says so when it cannot note an attempt', () => {
  const ledger = ledgers().open('run');
  ledger.close();
  expect(ledger.note(attempt('run-w1'))).toBe(false);
});
