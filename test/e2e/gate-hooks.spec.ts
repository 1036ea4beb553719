import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, until, useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { Project, reader } from '../support/plans.js';

const user = useInstallation({ shared: true });

/** Notes its input, vetoes what mentions "prod", and waits for the file `go` if it mentions "slow". */
const CHECK = `#!/bin/sh
input=$(cat); printf '%s\\n' "$input" >> ~/seen
case $input in
  *slow*) echo $$ >> ~/pids; until [ -e ~/go ]; do sleep 0.05; done;;
  *prod*) echo 'Production is frozen.' >&2; exit 3;;
esac
`;
const CONFIG = {
  policies: {
    rules: [
      { name: 'touch', match: { commands: ['touch *'] }, action: 'allow' },
      { name: 'ship', match: { questions: ['Ship*'] }, action: 'allow' },
    ],
  },
  hooks: [{ name: 'freeze', event: 'before_allow', command: ['sh', './check.sh'] }],
};
const ASK = 'read -p "Ship to prod? [y/n] " answer';

const linesOf = (name) =>
  existsSync(join(user.root, name)) ? readFileSync(join(user.root, name), 'utf8').split('\n').filter(Boolean) : [];
const told = (name, id) =>
  linesOf(name)
    .map((line) => JSON.parse(line))
    .filter(({ runId }) => runId === id);

let flags;
beforeAll(async () => {
  writeFileSync(join(user.root, 'check.sh'), CHECK);
  await user.up(['--split', ...(flags = user.config(CONFIG))]);
});

it('shows a hook each call that would go ahead, and leaves one that it vetoes to a person', async () => {
  const steps = ["touch 'a $(touch spliced)'", 'echo unasked', 'touch prod'];
  const runId = await user.start(fakeClaude(user, steps), flags);
  const { id } = await user.prompt(runId);
  expect((await user.belay(['prompts'])).stdout).toContain('Hook "freeze" vetoed this: Production is frozen.');
  expect([user.file('prod'), user.file('spliced')]).toEqual([undefined, undefined]);
  await user.json('allow', id);
  await user.ended(runId);
  expect(user.file('prod')).toBe('');
  expect(told('seen', runId)).toMatchObject([
    { hook: 'freeze', event: 'before_allow', kind: 'command', subject: steps[0], rule: 'touch', cwd: user.cwd },
    { subject: steps[1], rule: null, unasked: true },
    { subject: steps[2], unasked: false },
  ]);
  expect((await user.json('actions', runId)).items.map(({ by }) => by)).toEqual(['policy', null, 'owner']);
  expect((await user.json('verify', runId)).code).toBe(0);
  // The veto was no verdict of the policy's, so the same policy changes nothing.
  expect((await user.belay(['policy', 'backtest', runId, ...flags])).stderr).toContain('would change: 0 of 3');
});

it('holds a call through a crash of the supervisor and of the runner, which runs the hook again', async () => {
  const runId = await user.start(fakeClaude(user, ['touch slow']), flags);
  await until('the hook', () => linesOf('pids').length === 1);
  await user.kill('supervisor');
  await user.kill('runner');
  await until('the hook to run again', () => linesOf('pids').length === 2);
  expect(user.file('slow')).toBeUndefined();
  writeFileSync(join(user.root, 'go'), '');
  const events = await user.ended(runId);
  expect([user.file('slow'), events.filter(({ type }) => type === 'HooksPassed').length]).toEqual(['', 1]);
});

it("keeps the server's hook for another token's launch, and takes none from it or from a repository", async () => {
  const [{ token }] = (await user.json('token', 'add', 'lena', '--launch')).items;
  const own = { hooks: [{ name: 'freeze', event: 'before_allow', command: ['true'] }] };
  const { cwd } = new Project(user, [], { files: { '.belay.yaml': JSON.stringify(own) } });
  writeFileSync(join(cwd, 'sh'), '#!/bin/true\n', { mode: 0o755 });
  const env = { ...user.env, PATH: `${cwd}:${user.env.PATH}`, BELAY_TOKEN: token };
  const runId = await user.start(['bash', '-c', ASK], [...user.config(own), '--url', user.server.url], { cwd, env });
  expect((await user.prompt(runId)).evaluation).toMatchObject({
    reason: 'hook_veto',
    veto: { hook: 'freeze', outcome: 'failed', exitCode: 3 },
  });
});

it('runs no hook that the agent could edit, and `doctor` reports that and a missing program', async () => {
  user.write('check.sh', 'exit 0');
  const hooks = [
    { name: 'editable', event: 'before_allow', command: ['sh', './project/check.sh'] },
    { name: 'missing', event: 'after_task', command: ['no-such-hook'] },
  ];
  const config = user.config({ ...CONFIG, hooks });
  const { evaluation } = await user.prompt(await user.script(ASK, config));
  expect(evaluation.veto).toMatchObject({ outcome: 'not_started', output: expect.stringContaining('could change') });
  expect((await user.json('doctor', ...config)).items.filter(({ check }) => check.startsWith('hook'))).toMatchObject([
    { status: 'failed', message: evaluation.veto.output },
    { status: 'failed', message: expect.stringContaining('"no-such-hook" was not found') },
  ]);
});

it('tells advisory hooks of each delivery and task, and ends the run while they still run', async () => {
  const command = [
    'sh',
    '-c',
    'cat >> ~/advised; echo $$ >> ~/advisers; until [ -e ~/leave ]; do sleep 0.05; done; exit 1',
  ];
  const hooks = ['after_delivery', 'after_task'].map((event) => ({ event, command, timeout: '5m' }));
  const config = user.config({ ...CONFIG, hooks });
  const runId = await user.script(ASK, config);
  await user.ended(runId);
  const { cwd, file } = new Project(user, [reader('build', 'true')]);
  expect((await user.belay(['plan', 'run', file, '--yes', ...config], { cwd })).code).toBe(0);
  await until('both hooks', () => linesOf('advisers').length === 2);
  expect(linesOf('advisers').map(isAlive)).toEqual([true, true]);
  writeFileSync(join(user.root, 'leave'), '');
  expect(linesOf('advised').map((line) => JSON.parse(line))).toMatchObject([
    { event: 'after_delivery', runId, kind: 'confirm', decision: 'allow', by: 'policy', outcome: 'applied' },
    { event: 'after_task', agentId: 'build', status: 'succeeded', attempts: 1 },
  ]);
  await until('both hooks to end', () => !linesOf('advisers').some(isAlive));
});
