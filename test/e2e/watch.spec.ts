import { until, useInstallation } from '../support/belay.js';
import { addToken, eventsOf, launch, untilEnded } from '../support/gateway.js';
import { blockJournal } from '../support/journal-lock.js';
import { inTerminal } from '../support/terminal.js';

const asks = (question, file) => `read -r -p '${question} [y/N] '; echo "$REPLY" >> ${file}`;

const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

let terminal;
const watch = (options, installation = user) => (terminal = inTerminal(installation, ['prompts', '--watch'], options));
afterEach(async () => {
  terminal?.type('\x03');
  for (const { runId } of await user.api('/api/agents')) await user.api(`/api/runs/${runId}/end`, {});
  expect(await (terminal?.exited ?? 0)).toBe(0);
  terminal = undefined;
});

/** Presses a key as a person does who reads first: once a second, until it has had its effect. */
async function press(key, hasWorked) {
  let pressedAt = Date.now();
  await until(`${key} to work`, () => {
    if (hasWorked()) return true;
    if (Date.now() - pressedAt < 1000) return false;
    pressedAt = Date.now();
    terminal.type(key);
    return false;
  });
}
const shown = (text) => () => terminal.text().includes(text);

it('rings for prompts, moves among them, and answers the one that is selected', async () => {
  await watch().shows('nothing is waiting');
  const first = await launch(user, asks('First?', 'first'));
  await terminal.shows('│ First?');
  const second = await launch(user, asks('Second?', 'second'));
  await terminal.shows('2 waiting');
  expect(terminal.bells).toBe(2);
  terminal.type('\x1b[B');
  await terminal.shows('│ Second?');
  await press('d', shown('Denied'));
  await press('a', shown('Allowed'));
  for (const { runId } of [first, second]) await untilEnded(user, runId);
  expect([user.file('first'), user.file('second')]).toEqual(['y\n', 'n\n']);
  terminal.type('q');
  expect(await terminal.exited).toBe(0);
  await until('the screen to be given back', () => terminal.text().trim() === '');
});

it('answers nothing that has just come, with a key that is held down, or from a paste', async () => {
  await watch().shows('nothing is waiting');
  const held = setInterval(() => terminal.type('a'), 30);
  const { runId } = await launch(user, `${asks('One?', 'held')}; ${asks('Two?', 'held')}`);
  await terminal.shows('2s ago').finally(() => clearInterval(held));
  expect(terminal.text()).toContain('Too soon');
  await terminal.shows('4s ago');
  terminal.type('\x1b[200~a\x1b[201~');
  await terminal.shows('6s ago');
  expect(await eventsOf(user, runId, 'DecisionMade')).toEqual([]);

  // The key is meant for the first, which someone else answers just then.
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'deny' });
  await terminal.shows('│ Two?');
  terminal.type('a');
  await press('d', shown('Denied'));
  await untilEnded(user, runId);
  expect(user.file('held')).toBe('n\nn\n');
});

it('presses only Enter, at a pause and for a default', async () => {
  const { runId } = await launch(
    user,
    'read -p "Press Enter to continue..." a; read -p "Name: " b; echo "<$a$b>" >entered',
  );
  await watch().shows('Press Enter');
  await press('a', shown('Allowed'));
  await terminal.shows('│ Name:');
  await press('e', shown('Answered'));
  await untilEnded(user, runId);
  expect(user.file('entered')).toBe('<>\n');
});

it('masks a credential, and keeps what is typed at a prompt that has gone from the next', async () => {
  const script = `read -r -s -p "Password: "; echo; read -r -s -p "Passphrase: "; echo "$REPLY" > typed`;
  const { runId } = await launch(user, script);
  const { id } = await user.prompt(runId);
  await watch().shows('t type');
  expect(terminal.text()).not.toContain('a allow');
  await press('t', shown('not shown'));
  terminal.type('stale');
  await terminal.shows('********');
  await user.api(`/api/prompts/${id}/answer`, { text: 'other' });
  await terminal.shows('That prompt has gone');
  await terminal.shows((await user.prompt(runId, (next) => next.id !== id)).id);
  terminal.type('q\r');
  await terminal.shows('Nothing was sent');

  await press('t', shown('not shown'));
  terminal.type('corréct horsx\x7fe');
  await terminal.shows('********');
  expect(terminal.text()).not.toContain('hors');
  terminal.type('\r');
  await untilEnded(user, runId);
  expect(user.file('typed')).toBe('corréct horse\n');
});

it('allows a long request only once its end was in sight, and shows its screen and its text as text', async () => {
  const question = `Run \u202e${'漢字 word '.repeat(45)}THE-END?`;
  const { runId } = await launch(user, `printf 'earlier\\e[31m output\\n'; ${asks(question, 'long')}`);
  await watch({ cols: 50, rows: 14 }).shows('Enter shows all of it');
  expect(terminal.text()).not.toContain('\u202e');
  await press('a', shown('Esc back'));
  expect(terminal.text()).not.toContain('THE-END');
  expect(await eventsOf(user, runId, 'DecisionMade')).toEqual([]);
  const scrolling = setInterval(() => terminal.type('j'), 100);
  await terminal.shows('│ earlier output').finally(() => clearInterval(scrolling));
  await press('a', shown('Allowed'));
  await untilEnded(user, runId);
  expect(user.file('long')).toBe('y\n');
});

it('shows a lost connection and no prompt meanwhile, and sends no key from then later', async () => {
  const { runId } = await launch(user, asks('Lost?', 'lost'));
  const env = { ...user.env, BELAY_URL: user.server.url, BELAY_TOKEN: await addToken(user, 'ann', 'operator') };
  await watch({ env }).shows('│ Lost?');
  process.kill(user.server.pids.gateway, 'SIGSTOP');
  try {
    await press('a', shown('Sending'));
    await terminal.shows('NO CONNECTION');
    expect(terminal.text()).not.toContain('Lost?');
    terminal.type('a');
  } finally {
    await user.kill('gateway');
  }
  await terminal.shows('outcome_unknown');
  await terminal.shows('│ Lost?');
  expect(terminal.text()).not.toContain('NO CONNECTION');
  await press('d', shown('Denied'));
  await untilEnded(user, runId);
  expect(user.file('lost')).toBe('n\n');
});

it('offers a viewer no key, and shows a freeze and a failed journal', async () => {
  const runs = [await launch(user, asks('Frozen?', 'frozen')), await launch(user, asks('Failed?', 'failed'))];
  const [uncertain, unjournaled] = await Promise.all(runs.map(({ runId }) => user.prompt(runId)));
  const answer = ({ id }) => user.api(`/api/prompts/${id}/answer`, { decision: 'deny' });
  const env = { ...user.env, BELAY_URL: user.server.url, BELAY_TOKEN: await addToken(user, 'vera', 'viewer') };
  await watch({ env }).shows('2 waiting');
  expect(terminal.text()).not.toContain('d deny');
  process.kill(user.server.pids.runner, 'SIGSTOP');
  await Promise.all([answer(uncertain), terminal.shows('!! FROZEN')]).finally(() =>
    process.kill(user.server.pids.runner, 'SIGCONT'),
  );
  await until('the freeze to end', () => !shown('!!')());
  const mend = blockJournal(user);
  await Promise.all([answer(unjournaled), terminal.shows(`!! JOURNAL FAILED for run ${runs[1].runId}`)]).finally(mend);
  await user.api(`/api/runs/${runs[1].runId}/thaw`, {});
  await until('the thaw', () => !shown(`for run ${runs[1].runId}`)());
});

describe('over a data folder whose servers come and go', () => {
  const folder = useInstallation();

  it('prints each change as a line where there is no terminal, and rings only where the config says', async () => {
    const json = folder.spawn(['prompts', '--watch', '--json']);
    const words = folder.spawn(['prompts', '--watch']);
    await watch({}, folder).shows('no server is running yet');
    const silent = folder.config({ notifications: { bell: false } });
    const [answered, killed] = ['Answered?', 'Killed?'].map((question) =>
      folder.spawn(['run', ...silent, '--', 'bash', '-c', `${asks(question, 'jobs')}; sleep 600`]),
    );
    const changes = () => (json.stdout.match(/.+\n/g) ?? []).map((line) => JSON.parse(line));
    const last = (question) => changes().findLast(({ subject }) => subject.startsWith(question));
    await until('both prompts', () => last('Answered') && last('Killed') && words.stdout.includes('Answered'));
    await terminal.shows('2 waiting');
    expect(terminal.bells).toBe(0);
    const { id, change, decisions } = last('Answered');
    expect([change, decisions]).toEqual(['waiting', ['allow', 'deny']]);

    await folder.json('allow', id);
    await until('it to go', () => last('Answered').change === 'gone' && words.stdout.includes(`gone  ${id}  bash`));
    answered.child.kill('SIGTERM');
    await answered.exited;
    expect(json.stderr).not.toContain('NO CONNECTION');
    killed.child.kill('SIGKILL');
    await until('the loss', () => last('Killed').change === 'unknown' && json.stderr.includes('NO CONNECTION'));
    expect(words.stdout).not.toContain('\x1b');
  });

  it('is refused at once with a wrong token', async () => {
    const env = { ...folder.env, BELAY_TOKEN: 'wrong' };
    const { error } = await folder.belay(['prompts', '--watch', '--json', '--url', user.server.url], { env });
    expect(error).toBe('unauthorized');
  });
});
