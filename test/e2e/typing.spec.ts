import { isAlive, until, useInstallation } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';

const DETACH = '\x1d';
const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

const allowGo = () =>
  user.config({ policies: { rules: [{ name: 'go', match: { questions: ['Go*'] }, action: 'allow' }] } });
const types = (events) => events.map(({ type }) => type);
const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;
const lastRun = async () => (await user.api('/api/runs'))[0].runId;

it('loses and reorders none of a fast typist, and journals none of the keys', async () => {
  const text = Array.from({ length: 400 }, (_, index) => `zq${index}`).join(' ');
  const terminal = inTerminal(user, ['run', '--', 'bash', '-c', 'echo ready; head -n 1 > fast; exit 3']);
  await terminal.shows('ready');
  for (const key of `${text}\r`) {
    terminal.type(key);
    await new Promise(setImmediate);
  }
  expect(await terminal.exited).toBe(3);
  expect(user.file('fast')).toBe(`${text}\n`);
  const events = await user.events('last');
  expect(types(events)).toEqual(expect.arrayContaining(['HandTaken', 'HandReleased']));
  expect(JSON.stringify(events)).not.toContain('zq1');
});

it('keeps the policy working while someone chats', async () => {
  const script =
    'echo ready; head -c 1 >/dev/null; stty sane; read -r -p "Go? [y/N] " answer; echo "$answer" > chatted';
  const terminal = inTerminal(user, ['run', ...allowGo(), '--', 'bash', '-c', `stty raw -echo; ${script}`]);
  await terminal.shows('ready');
  terminal.type('h');
  await terminal.exited;
  expect(user.file('chatted')).toBe('y\n');
  expect((await user.events('last', 'DecisionMade'))[0].data.by).toBe('policy');
});

it('drops, with a bell, a sentence that runs into a dialog', async () => {
  const script =
    'stty raw -echo; echo ready; head -c 1 >/dev/null; stty sane; sleep 0.2; read -r -t 0.05; read -r -p "Delete all? [y/N] " answer; echo "$answer" > sentence';
  const terminal = inTerminal(user, ['run', '--', 'bash', '-c', script]);
  await terminal.shows('ready');
  terminal.type('s');
  await terminal.shows('Delete all?');
  terminal.type('y\r');
  await until('the bell', () => terminal.bells > 0);
  await user.json('deny', (await user.prompt(await lastRun())).id);
  await terminal.exited;
  expect(user.file('sentence')).toBe('n\n');
});

it('with --hold keeps the policy and lines out, and gives a prompt that is typed at to the terminal', async () => {
  const runId = await user.script(
    `echo ready; ${waitFor('go')}; read -r -p "Go? [y/N] " answer; echo "$answer" > held`,
    ['--name', 'held', ...allowGo()],
  );
  const terminal = inTerminal(user, ['attach', 'held', '--hold']);
  await terminal.shows('ready');
  expect((await user.json('send', 'held', 'hello')).error).toBe('line_unavailable');
  expect((await user.json('attach', 'held', '--hold')).error).toBe('hand_held');

  user.write('go');
  const { id, evaluation } = await user.prompt(runId);
  expect(evaluation.reason).toBe('operator_attached');
  terminal.type('n');
  await user.prompt(runId, ({ status }) => status === 'typed_at_terminal');
  expect((await user.json('allow', id)).error).toBe('typed_at_terminal');
  terminal.type('\r');
  expect(types(await user.ended(runId))).toContain('PromptAnsweredAtTerminal');
  expect(await terminal.exited).toBe(0);
});

it("does not take a holder's focus report for typing", async () => {
  const runId = await user.script('stty -echoctl; read -r -p "Sure? [y/N] " answer', ['--name', 'focus']);
  await user.prompt(runId);
  const terminal = inTerminal(user, ['attach', 'focus', '--hold']);
  await terminal.shows('Sure?');
  terminal.type(`\x1b[I${DETACH}`);
  await terminal.exited;
  await user.agent(runId, ({ holder }) => holder === null);
  expect(await user.events(runId, 'PromptTypedOver')).toEqual([]);
  await user.json('end', runId);
});

it('frees the hand of a client that is killed', async () => {
  const runId = await user.start(['sleep', '600'], ['--name', 'orphan']);
  const terminal = inTerminal(user, ['attach', 'orphan', '--hold']);
  await user.agent(runId, ({ holder }) => holder === 'owner');
  process.kill(terminal.pid, 'SIGKILL');
  await user.agent(runId, ({ holder }) => holder === null);
  expect((await user.events(runId, 'HandReleased'))[0].data.reason).toBe('released');
  await user.json('end', runId);
});

it('frees the hand of a gateway that hangs, by its lease', async () => {
  const runId = await user.start(['sleep', '600'], ['--name', 'leased']);
  const terminal = inTerminal(user, ['attach', 'leased', '--hold']);
  await user.agent(runId, ({ holder }) => holder === 'owner');
  process.kill(user.server.pids.gateway, 'SIGSTOP');
  terminal.type(DETACH);
  expect(await terminal.exited).toBe(0);
  const released = await until('the lease to lapse', async () => (await user.events(runId, 'HandReleased'))[0]);
  await user.kill('gateway');
  expect(released.data.reason).toBe('lease_expired');
  await user.json('end', runId);
});

it("is sized by the launching terminal and never by a watcher's, and gets one reply to a query however many watch", async () => {
  const query = String.raw`stty raw -echo; printf '\033[c'; timeout --foreground 1 cat > replies`;
  const script = `echo ready; until [ -e ask ]; do stty size > sized; mv sized size; sleep 0.02; done; ${query}`;
  const launcher = inTerminal(user, ['run', '--name', 'sized', '--', 'bash', '-c', script], { cols: 90, rows: 25 });
  await launcher.shows('ready');
  const watchers = [1, 2].map(() => inTerminal(user, ['attach', 'sized'], { cols: 40, rows: 15 }));
  await Promise.all(watchers.map((watcher) => watcher.shows('ready')));
  expect(user.file('size')).toBe('25 90\n');
  launcher.resize(110, 35);
  await until('the new size', () => user.file('size') === '35 110\n');
  user.write('ask');
  await Promise.all([launcher, ...watchers].map(({ exited }) => exited));
  expect(user.file('replies')).toMatch(/^\x1b\[\?[\d;]+c$/);
});

it.each([
  ['Ctrl-]', (terminal) => terminal.type(DETACH)],
  ['a closed terminal', (terminal) => process.kill(terminal.pid, 'SIGHUP')],
])('leaves the agent running after %s', async (_, leave) => {
  const terminal = inTerminal(user, ['run', '--', 'bash', '-c', 'echo ready; sleep 600']);
  await terminal.shows('ready');
  leave(terminal);
  await terminal.exited;
  const [{ pid, runId, status }] = (await user.json('status', 'last')).items;
  expect([status, isAlive(pid)]).toEqual(['running', true]);
  await user.json('end', runId);
});

it('follows its agent through a restart, and through the death of the gateway without losing a line', async () => {
  const script = `[ -e again ] || { echo first; sleep 600; }; echo second; ${waitFor('gone')}; seq 101 105; exit 4`;
  const terminal = inTerminal(user, ['run', '--name', 'followed', '--', 'bash', '-c', script]);
  await terminal.shows('first');
  user.write('again');
  await user.json('restart', 'followed');
  await terminal.shows('second');
  await user.kill('gateway');
  user.write('gone');
  expect(await terminal.exited).toBe(4);
  await terminal.shows('first\nsecond\n101\n102\n103\n104\n105\n');
});

it('runs the demo: one question for the policy and one for the user', async () => {
  const terminal = inTerminal(user, ['demo'], { cols: 140, rows: 60 });
  await terminal.shows("'thesis.txt'?");
  await user.json('deny', (await user.prompt(await lastRun())).id);
  expect(await terminal.exited).toBe(0);
  await terminal.shows('Left in the folder: thesis.txt.');
});

it('passes on a paste of a megabyte whole, and takes the size of whoever types', async () => {
  const paste = Array.from({ length: 160_000 }, (_, index) => `${index} `).join('');
  const script = `stty raw -echo; echo ready; head -c ${paste.length} > pasted; stty size > pasted-at`;
  await user.script(script, ['--name', 'paste']);
  const terminal = inTerminal(user, ['attach', 'paste'], { cols: 150, rows: 45 });
  await terminal.shows('ready');
  terminal.type(paste);
  await terminal.exited;
  expect([user.file('pasted') === paste, user.file('pasted-at')]).toEqual([true, '45 150\n']);
});
