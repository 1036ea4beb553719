import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemEntropy } from '#platform/system';
import { FileClaims } from './file-claims.js';
import { PassStore } from './pass-store.js';

const WEBHOOK = { name: 'phone', url: 'https://ntfy.test/topic', format: 'ntfy', answerWithinMs: 60_000 };
const BOTH = ['allow', 'deny'];
const STALE = expect.objectContaining({ code: 'notice_stale' });
const folder = mkdtempSync(join(tmpdir(), 'belay-passes-'));
afterAll(() => rmSync(folder, { recursive: true }));

let now = 0;
const store = new PassStore(new FileClaims(folder), { clock: { now: () => now }, entropy: systemEntropy });
const issue = (promptId, webhook = WEBHOOK) =>
  store.issue(webhook, { id: `msg_${promptId}`, about: { promptId } }, { byLink: BOTH, byButton: BOTH });

it('spends all the passes of a notice with the first, and none of another notice', async () => {
  const [one, other] = [await issue('run-1'), await issue('run-2')];
  expect(await store.read(one.link)).toMatchObject({ promptId: 'run-1', by: 'link', decisions: BOTH });
  expect(await store.spend(one.deny)).toMatchObject({ promptId: 'run-1', by: 'button', decisions: ['deny'] });
  for (const pass of Object.values(one)) await expect(store.spend(pass)).rejects.toEqual(STALE);
  expect(await store.spend(other.link)).toMatchObject({ promptId: 'run-2' });
});

it('ends a pass on time', async () => {
  const { link } = await issue('run-1');
  now += 59_999;
  await store.read(link);
  now += 1;
  await expect(store.spend(link)).rejects.toEqual(STALE);
});

it('takes no pass that it did not issue, and spends nothing for one', async () => {
  const [{ link }, other] = [await issue('run-1'), await issue('run-2')];
  for (const pass of ['', '../main', link.slice(0, -1), link.slice(0, 12) + other.link.slice(12), 'a'.repeat(44)])
    await expect(store.spend(pass)).rejects.toEqual(STALE);
  await store.spend(link);
});

it('makes buttons only for ntfy', async () => {
  expect(Object.keys(await issue('run-1', { ...WEBHOOK, format: 'slack' }))).toEqual(['link']);
});
