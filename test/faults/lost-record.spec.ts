import { cpSync, existsSync, readFileSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { freeze, isAlive, until, useInstallation } from '../support/belay.js';
import { Receiver } from '../support/receiver.js';

const user = useInstallation();
const journal = () => join(user.data, 'journal.sqlite');
const ASKS = `read -p 'Go? [y/N] ' answer; echo $answer > answer`;

let receiver;
beforeEach(async () => (receiver = await new Receiver().listen()));
afterEach(() => receiver.close());
const notified = () => user.config({ notifications: { webhooks: [{ url: receiver.url('/') }] } });
const notice = (kind) => until(kind, () => receiver.requests.find(({ json }) => json.kind === kind)?.json);

async function stop({ child, exited }) {
  child.kill('SIGTERM');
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

it('journals that commits were cut off the log, tells of it, and never verifies that run again', async () => {
  const server = await user.up(notified());
  const runId = await user.script(`${ASKS}; sleep 600`);
  const { id } = await user.prompt(runId);
  const logBytes = statSync(`${journal()}-wal`).size;
  await user.api(`/api/prompts/${id}/answer`, { decision: 'allow' });
  await user.killWithKeeper(server.child.pid);
  await server.exited;
  truncateSync(`${journal()}-wal`, logBytes);
  const failure = { code: 1, items: [{ problems: [{ code: 'tail_cut' }] }] };
  expect(await user.json('verify', runId)).toMatchObject(failure);

  const next = await user.up(notified());
  expect(await notice('events_lost')).toMatchObject({ run_id: runId, severity: 'critical' });
  await stop(next);
  expect((await user.events(runId)).at(-1)).toMatchObject({ type: 'RunEnded', data: { reason: 'events_lost' } });
  rmSync(join(user.data, 'runner'), { recursive: true });
  expect(await user.json('verify', runId)).toMatchObject(failure);
});

it('sends no answer once the data folder is gone, and tells of it', async () => {
  const server = await user.up(notified());
  const runId = await user.script(ASKS);
  const { id } = await user.prompt(runId);
  await notice('pending_decision');
  renameSync(user.data, `${user.data}.away`);
  expect((await user.api(`/api/prompts/${id}/answer`, { decision: 'allow' })).error.code).toBe('audit_unavailable');
  expect(await notice('journal_failed')).toMatchObject({ run_id: runId });
  expect([user.file('answer'), server.stderr]).toEqual([undefined, expect.stringContaining('removed, moved or')]);

  renameSync(`${user.data}.away`, user.data);
  await user.api(`/api/runs/${runId}/thaw`, {});
  expect((await user.api(`/api/prompts/${id}/answer`, { decision: 'allow' })).outcome).toBe('applied');
});

it('lets the owner end a run whose runner does not answer, and stops its agent if the runner comes back', async () => {
  const { pids } = await user.up(['--split']);
  const runId = await user.start(['sleep', '600']);
  const { pid } = await user.agent(runId, ({ status }) => status === 'running');
  await freeze(pids.runner);
  const ended = await user.json('end', 'last', '--force').finally(() => process.kill(pids.runner, 'SIGCONT'));
  expect(ended).toMatchObject({ code: 0, items: [{ runId }] });
  expect((await user.events(runId)).slice(-3)).toMatchObject([
    { type: 'RunnerLost', data: { givenUp: true, actor: { name: 'owner' } } },
    { type: 'ProcessLost' },
    { type: 'RunEnded' },
  ]);
  await until('the agent to be stopped', () => !isAlive(pid));
});
