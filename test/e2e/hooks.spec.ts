import { isAlive, until, useInstallation } from '../support/belay.js';

const user = useInstallation();

const NOTE = ['sh', '-c', 'cat >> told'];
const everywhere = ['run_start', 'process_start', 'process_stop', 'run_stop'].map((event) => ({
  name: event,
  event,
  command: NOTE,
}));
const told = () =>
  (user.file('told') ?? '')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

it('hooks run in order around `belay run`, each told its occasion on stdin, and are over before it exits', async () => {
  const hooks = [...everywhere, { event: 'process_stop', agent: 'Job', command: NOTE }];
  const { code } = await user.belay([
    'run',
    '--name',
    'job',
    ...user.config({ hooks }),
    '--',
    'sh',
    '-c',
    'echo $$ > pid; exit 7',
  ]);
  const process = { agentId: 'job', number: 1, pid: Number(user.file('pid')) };
  const [{ runId }] = told();
  expect([code, told()]).toEqual([
    7,
    [
      { hook: 'run_start', event: 'run_start', runId },
      { hook: 'process_start', event: 'process_start', runId, process },
      { hook: 'process_stop', event: 'process_stop', runId, process: { ...process, exitCode: 7, signal: null } },
      { hook: 'run_stop', event: 'run_stop', runId, reason: 'completed' },
    ],
  ]);
});

it('a hook that fails, hangs or is missing is journaled, bounded and redacted, and changes no outcome', async () => {
  const hooks = [
    { command: ['sh', '-c', 'seq 100000; echo "$API_TOKEN" "$0"; exit 5', '$HOME; no shell'] },
    { command: ['sh', '-c', 'sleep 600 & echo $! > child; wait'], timeout: '1s' },
    { command: ['no-such-program'] },
  ].map((hook) => ({ event: 'run_stop', ...hook }));
  const env = { ...user.env, API_TOKEN: 'sesame-0123456789' };
  expect((await user.belay(['run', ...user.config({ hooks }), '--', 'true'], { env })).code).toBe(0);
  const results = (await user.events('last', 'HookFinished')).map(({ data }) => data);
  expect(results).toMatchObject([
    { outcome: 'failed', exitCode: 5, output: expect.stringMatching(/\n\[REDACTED\] \$HOME; no shell$/) },
    { outcome: 'timed_out', exitCode: null },
    { outcome: 'not_started', output: expect.stringContaining('no-such-program') },
  ]);
  expect(results[0].output.length).toBeLessThanOrEqual(2000);
  expect(isAlive(Number(user.file('child')))).toBe(false);
});

it('a server that is shut down runs the stop hooks first, and reading its journal runs none again', async () => {
  const server = await user.up();
  const runId = await user.script('sleep 600', user.config({ hooks: everywhere }));
  await until('the start hooks', () => told().length === 2);
  server.child.kill('SIGTERM');
  await server.exited;
  expect((await user.json('verify', runId)).items).toMatchObject([{ ok: true }]);
  await user.json('replay', runId);
  expect(told().slice(2)).toMatchObject([{ event: 'process_stop' }, { event: 'run_stop', reason: 'runner_shutdown' }]);
});
