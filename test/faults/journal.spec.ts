import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, SHAPES, until, useInstallation } from '../support/belay.js';
import { blockJournal } from '../support/journal-lock.js';

/** Asks once the test says so, and keeps every byte that it is ever sent. */
const asker = (question) =>
  `until [ -e ask ]; do sleep 0.02; done; echo $$ > $NAME.pid; printf '${question} [y/N] '; exec cat > $NAME.read`;
const CONFIG = {
  policies: { rules: [{ name: 'go', match: { questions: ['Go*'] }, action: 'allow' }] },
  agents: [
    { id: 'allowed', shell: asker('Go?'), env: { NAME: 'allowed' } },
    { id: 'asked', shell: `printf 'Sure? [y/N] '; exec cat > asked.read` },
    { id: 'stopped', command: ['sleep', '600'] },
  ],
};

const user = useInstallation();
const read = () => [user.file('allowed.read'), user.file('asked.read')];

/** The journal fails while the policy wants to answer one agent and a person another. Neither gets a byte. */
async function freeze(runId, breakJournal) {
  const { id } = await user.prompt(runId);
  const { pid } = await user.agent(runId, ({ agentId }) => agentId === 'stopped');
  const mend = breakJournal();
  user.write('ask');
  await until('the question', () => user.file('allowed.read') !== undefined);
  expect(await user.json('allow', id)).toMatchObject({ code: 1, error: 'audit_unavailable' });
  expect((await user.json('send', 'stopped', 'hello')).error).toBe('audit_unavailable');
  await user.agent(runId, ({ frozenBy }) => frozenBy === 'audit_unavailable');

  expect(await user.prompts(runId)).toMatchObject([{ id, status: 'frozen' }]);

  expect((await user.json('stop', 'stopped')).code).toBe(0);
  expect(isAlive(pid)).toBe(false);
  mend();
  expect((await user.json('allow', id)).error).toBe('audit_unavailable');
  expect(read()).toEqual(['', '']);
  return id;
}

async function expectRecovery(runId, id) {
  await user.agent(runId, ({ status, frozen }) => status === 'stopped' && !frozen);
  await user.json('deny', id);
  await until('both answers', () => read().every(Boolean));
  await user.json('end', runId);
  expect(read()).toEqual(['y\n', 'n\n']);
  const events = await user.events(runId);
  const types = events.map(({ type }) => type);
  expect(types[types.indexOf('EpochTaken') - 1]).toBe('JournalRecovered');
  expect(events.find(({ type }) => type === 'StopRequested').data).toMatchObject({
    journaledLate: true,
    actor: { name: 'owner' },
  });
}

it.each(SHAPES)('lets no byte reach an agent while the journal fails, $shape, until a thaw', async ({ flags }) => {
  const { runId } = await user.up([...flags, ...user.config(CONFIG)]);
  const id = await freeze(runId, () => blockJournal(user));
  expect((await user.json('thaw', runId)).code).toBe(0);
  await expectRecovery(runId, id);
});

it('records the outage, and the stop made during it, when a restart of the supervisor ends the freeze', async () => {
  const { runId } = await user.up(['--split', ...user.config(CONFIG)]);
  const id = await freeze(runId, () => blockJournal(user));
  await user.kill('supervisor');
  await expectRecovery(runId, id);
});

it('rides out a journal that fails for a moment, and stores the decision once', async () => {
  const { runId } = await user.up(['--split', ...user.config(CONFIG)]);
  const { id } = await user.prompt(runId);
  const mend = blockJournal(user);
  const answer = user.api(`/api/prompts/${id}/answer`, { decision: 'allow' });
  await user.json('runs');
  await user.json('runs');
  expect(user.file('asked.read')).toBe('');
  mend();
  expect((await answer).outcome).toBe('applied');
  expect(await user.events(runId, 'DecisionMade')).toHaveLength(1);
});

it('freezes on a full disk, where stop works, and thaws once there is room', async () => {
  const disk = smallDisk(user.data);
  try {
    const { runId, child, exited } = await user.up(user.config(CONFIG));
    const id = await freeze(runId, () => disk.fill(child.pid));
    expect((await user.json('thaw', runId)).code).toBe(0);
    await expectRecovery(runId, id);
    child.kill('SIGTERM');
    await exited;
  } finally {
    disk.remove();
  }
});

/** A real file system of a few megabytes. Without the right to mount one, a limit on the server's file sizes stands in. */
function smallDisk(folder) {
  mkdirSync(folder, { mode: 0o700 });
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=8m,mode=700', 'tmpfs', folder]).status !== 0) {
    const limit = (pid, bytes) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
    return { fill: (pid) => (limit(pid, 1), () => limit(pid, 'unlimited')), remove() {} };
  }
  const ballast = join(folder, 'ballast');
  return {
    fill() {
      expect(() => writeFileSync(ballast, Buffer.alloc(9 * 2 ** 20))).toThrow('ENOSPC');
      return () => rmSync(ballast);
    },
    remove: () => execFileSync('umount', ['--lazy', folder]),
  };
}

it('tells a job of the outage, and journals it with the end that it led to when the server leaves', async () => {
  const server = await user.up();
  const job = user.spawn([
    'run',
    '--prompt-timeout',
    '1s',
    '--',
    'bash',
    '-c',
    `NAME=job; echo ready; ${asker('Sure?')}`,
  ]);
  await until('the agent', () => job.stdout.includes('ready'));
  const mend = blockJournal(user);
  user.write('ask');
  expect(await job.exited).toBe(1);
  expect(job.stderr).toContain('belay thaw');
  mend();
  server.child.kill('SIGTERM');
  await server.exited;
  const events = await user.events('last');
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['JournalRecovered', 'RunEnded']));
  expect(events.find(({ type }) => type === 'RunEndRequested').data).toMatchObject({ journaledLate: true });
});
