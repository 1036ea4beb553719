import { until, useInstallation } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';
import { inTerminal } from '../support/terminal.js';

const user = useInstallation();
let config, terminal;
beforeEach(() => user.up((config = user.config({ policies: { rules: RULES } }))));

const run = (steps) => (terminal = inTerminal(user, ['run', ...config, '--', ...fakeClaude(user, steps)]));
const shown = (text) => () => terminal.text().includes(text);
const waiting = () => user.api('/api/prompts');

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

it.each([
  ['the main screen', `${'scrolled\r\n'.repeat(40)}`],
  ['the alternate screen', '\x1b[?1049h\x1b[5;9H'],
])("shows a card in front of an agent on %s, and gives the agent's screen back", async (_, start) => {
  run([{ print: `${start}\x1b[1mworking` }, { waitFor: 'go' }, 'touch a', { print: ' on' }, { waitFor: 'end' }]);
  await terminal.shows('working');
  const before = terminal.text();
  user.write('go');
  await terminal.shows('│ touch a');
  expect(terminal.text()).toContain('Rule "careful" says to ask.');
  expect(terminal.text()).not.toContain('working');

  terminal.type('\x1b');
  await until('the screen to be as it was', () => terminal.text() === before);
  terminal.type('x');
  await until('the key to reach the agent', () => user.file('keys'));
  terminal.type('\x1c');
  await terminal.shows('│ touch a');
  await press('a', () => user.file('a') !== undefined);
  await until('what was printed meanwhile', () => terminal.text() === before.replace('working', 'working on'));
  user.write('end');
  expect([await terminal.exited, user.file('keys')]).toEqual([0, 'x']);
});

it('takes no answer from a sentence that was being typed, and goes when someone else answers', async () => {
  run([{ print: 'working' }, { waitFor: 'go' }, 'touch a', { waitFor: 'end' }]);
  await terminal.shows('working');
  let typed = 0;
  const typing = setInterval(() => terminal.type('a road '[typed++ % 7]), 100);
  user.write('go');
  await terminal.shows('2s ago').finally(() => clearInterval(typing));
  const [prompt] = await waiting();
  expect(prompt).toMatchObject({ status: 'pending', held: true });
  await user.api(`/api/prompts/${prompt.id}/answer`, { decision: 'deny' });
  await terminal.shows('working');
  user.write('end');
  expect([await terminal.exited, user.file('a')]).toEqual([0, undefined]);
});

it('takes several in turn, a denial with its reason, and a long one only once it is read', async () => {
  const long = `touch long${' \\\n  long'.repeat(40)} end`;
  run([['touch a', 'touch b'], long]);
  await terminal.shows('2 waiting');
  const [first, second] = (await waiting()).map(({ subject }) => subject.at(-1));
  await press('r', shown('tell the agent:'));
  terminal.type('Not that one.');
  terminal.type('\r');
  await terminal.shows(`│ touch ${second}`);
  await press('a', () => user.file(second) !== undefined);
  expect([user.file(first), user.file('denials')]).toEqual([undefined, expect.stringMatching(/Not that one\.\n$/)]);

  await terminal.shows('│ touch long');
  await press('a', shown('Read to its end'));
  expect(await waiting()).toMatchObject([{ status: 'pending' }]);
  await press(' ', shown('long end'));
  await press('a', () => user.file('end') !== undefined);
  expect(await terminal.exited).toBe(0);
});

it('announces one in a terminal that cannot draw its card', async () => {
  const args = ['run', ...config, '--', ...fakeClaude(user, ['touch a'])];
  terminal = inTerminal(user, args, { env: { ...user.env, TERM: 'dumb' } });
  await terminal.shows('A prompt waits');
  await user.json('deny', (await waiting())[0].id);
  expect(await terminal.exited).toBe(0);
});

it('announces each of several once in a job with no terminal', async () => {
  const job = user.spawn(['run', ...config, '--', ...fakeClaude(user, [['touch a', 'touch b']])]);
  const notices = () => job.stderr.match(/A prompt waits/g)?.length;
  await until('both notices', () => notices() === 2);
  for (const { id } of (await waiting()).toReversed()) await user.json('allow', id);
  expect([await job.exited, notices()]).toEqual([0, 2]);
});
