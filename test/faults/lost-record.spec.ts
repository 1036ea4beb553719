import { cpSync, existsSync, readFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';

const user = useInstallation();
const journal = () => join(user.data, 'journal.sqlite');
const ASKS = `read -p 'Go? [y/N] ' answer; echo $answer > answer`;

async function stop({ child, exited }, signal = 'SIGTERM') {
  child.kill(signal);
  await exited;
}

it('keeps account of a run that leaves the journal, and takes no lost journal for a new one', async () => {
  let server = await user.up();
  const first = await user.start(['true']);
  await user.ended(first);
  await stop(server);
  cpSync(journal(), join(user.root, 'older'));
  server = await user.up();
  const second = await user.script(ASKS);
  await user.api(`/api/prompts/${(await user.prompt(second)).id}/answer`, { decision: 'allow' });
  await user.ended(second);
  const headers = { authorization: `Bearer ${server.token}` };
  await (await fetch(new URL(`/api/runs/${second}/export`, server.url), { headers })).text();

  renameSync(`${journal()}-wal`, join(user.root, 'log'));
  expect((await user.api('/api/ready')).error.code).toBe('supervisor_unavailable');
  renameSync(join(user.root, 'log'), `${journal()}-wal`);
  expect(await user.api('/api/ready')).toEqual({ status: 'ready' });
  await stop(server);

  truncateSync(journal());
  await expect(user.up()).rejects.toThrow(/is empty or missing.*belay restore/);
  expect(readFileSync(journal())).toHaveLength(0);
  rmSync(journal());
  expect((await user.json('runs')).error).toBe('journal_lost');
  expect(existsSync(journal())).toBe(false);

  cpSync(join(user.root, 'older'), journal());
  await user.json('export', first, '--out', 'first.jsonl');
  await user.json('prune', '--older-than', '1ms');
  expect(await user.json('verify')).toMatchObject({
    code: 1,
    items: [{ runId: second, problems: [{ code: 'run_missing' }] }],
  });
  const { items } = await user.json('custody');
  expect(items).toMatchObject([
    { action: 'exported', runId: second, by: 'owner', to: 'http' },
    { action: 'exported', runId: first, to: join(user.cwd, 'first.jsonl') },
    { action: 'pruned', runId: first },
  ]);
  const { seq, hash } = items[2].head;
  expect((await user.json('verify', 'first.jsonl', '--head', `${seq}:${hash}`)).code).toBe(0);
});
