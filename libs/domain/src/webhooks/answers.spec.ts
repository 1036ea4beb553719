import { Scenario } from '../../test/scenario.js';
import { promptView } from '../projections/views/views.js';
import { actorBehind, answersFromNotice } from './answers.js';
import { answering, messageFor, requestFor } from './message.js';

const run = new Scenario();
run.open('careful');
const VIEW = promptView(run.state.run, run.session('a'), run.session('a').prompts[0], { uncut: true });
const command = (subject, more) => ({ ...VIEW, kind: 'command', summary: `Run ${subject}`, subject, ...more });
const tool = (given) => ({
  ...VIEW,
  kind: 'mcp',
  summary: 'Call db',
  subject: 'db',
  toolCall: given && { name: 'db', arguments: given },
});
const LONG = `echo ${'a'.repeat(200)}; git push`;

it.each([
  [command('git push'), 'Run git push'],
  [command('git push', { risk: 'high' }), 'Run git push\nHigh risk.'],
  [command(LONG, { summary: 'Run echo aaa…' }), `command: ${LONG}`],
  [tool({ query: 'drop table a' }), 'Call db\nquery: drop table a'],
])('gives an Allow button to a request that it shows whole (%#)', (prompt, request) => {
  expect(answersFromNotice(prompt)).toEqual({ byLink: ['allow', 'deny'], byButton: ['allow', 'deny'], request });
});

it.each([
  ['is long', command('a'.repeat(300))],
  ['has several lines', command('ls\nrm -r .')],
  ['was read off the screen', command('ls', { exact: false })],
  ['differs from the screen', command('ls', { screenDisagrees: true })],
  ['has a part redacted', command('curl -H [REDACTED]')],
  ['has no subject', command(null)],
  ['is an edit, whose text is not in it', command('a.txt', { kind: 'edit' })],
  ['has unknown arguments', tool(null)],
  ['has many arguments', tool({ a: '1', b: '2', c: '3', d: '4' })],
  ['has an argument of several lines', tool({ a: '1\n2' })],
])('gives no Allow button to a request that %s', (_, prompt) => {
  expect(answersFromNotice(prompt)).toEqual({ byLink: ['allow', 'deny'], byButton: ['deny'], request: undefined });
});

it('offers no more than the prompt does, and no allow of what is cut or needs named people', () => {
  for (const more of [{ cut: true }, { approvals: { needed: 2, rule: 'two', by: [] } }, { decisions: ['deny'] }])
    expect(answersFromNotice(command('ls', more))).toMatchObject({ byLink: ['deny'], byButton: ['deny'] });
  for (const more of [{ decisions: [] }, { kind: 'credential' }])
    expect(answersFromNotice(command('ls', more))).toBeUndefined();
});

it.each(['generic', 'slack', 'discord', 'ntfy'])(
  'names the project, and links to the prompt with its pass, in %s',
  (format) => {
    const message = { ...messageFor(run.notices[0], '2030-01-01T00:00:00Z', 'https://belay.test'), project: 'shop' };
    const { body } = requestFor(
      { format, url: 'https://hook.test/topic' },
      answering(message, 'https://belay.test', { link: 'secret' }),
    );
    expect(body).toContain('https://belay.test/#/prompts/run00001-1/notice/secret');
    expect(body).toContain('shop');
  },
);

it("fits any webhook's name into an actor's", () => {
  expect([...actorBehind({ id: 'msg_1', webhook: 'a'.repeat(100), by: 'link' }).name]).toHaveLength(64);
});
