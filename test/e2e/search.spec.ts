import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { addToken, untilEnded } from '../support/gateway.js';
import { runSql } from '../support/sqlite.js';

const RELEASED_DATA = fileURLToPath(new URL('../fixtures/formats/1/data', import.meta.url));
const RULES = [
  { name: 'pushes', match: { commands: ['git push*'] }, action: 'ask' },
  { name: 'removals', match: { questions: ['rm: remove*'] }, action: 'allow' },
];
const FORMULA = '=cmd|calc; echo "a,b" >/dev/null';

const user = useInstallation({ shared: true });
const as = (token, ...args) =>
  user.belay([...args, '--json', '--url', user.server.url], { env: { ...user.env, BELAY_TOKEN: token } });
const subjects = async (...args) => (await user.json('actions', ...args)).items.map(({ subject }) => subject);
let agent, program, elsewhere, ann;

beforeAll(async () => {
  cpSync(RELEASED_DATA, user.data, { recursive: true });
  const other = join(user.root, 'other');
  mkdirSync(other);
  user.write('notes.txt');
  const config = user.config({ policies: { rules: RULES } });
  await user.up(config);
  ann = await addToken(user, 'ann', 'operator');
  agent = await user.start(fakeClaude(user, [`cat ${user.cwd}/notes.txt`, 'git push origin main']), config);
  await as(ann, 'allow', (await user.prompt(agent)).id);
  await untilEnded(user, agent);
  program = await user.script('rm -i notes.txt; read -p "Go on? [y/N] "; exit 3', config);
  await user.api(`/api/prompts/${(await user.prompt(program, ({ subject }) => subject.includes('Go on'))).id}/answer`, {
    decision: 'deny',
  });
  elsewhere = await user.start(fakeClaude(user, ['ls notes.txt', FORMULA]), config, { cwd: other });
  await Promise.all([program, elsewhere].map((runId) => untilEnded(user, runId)));
}, 180_000);

it('says who approved that push, and links to the moment', async () => {
  const { items } = await user.json('actions', '--match', 'git push');
  const link = `${user.server.url}/#/runs/${agent}/events/${items[0].seq}`;
  expect(items).toMatchObject([{ runId: agent, verdict: 'allowed', by: 'ann', rule: 'pushes', cwd: user.cwd, link }]);
  expect((await user.belay(['actions', '--by', userInfo().username, '--limit', '1'])).stdout).toMatch(
    new RegExp(`^RUN .*\\n${program} .* project +bash +denied +owner \\(${userInfo().username}\\) .*Go on.*\\n$`),
  );
});

it('finds who touched a file, by whatever path, in a command or on a screen', async () => {
  symlinkSync(user.cwd, join(user.root, 'link'));
  const touched = [`cat ${user.cwd}/notes.txt`, expect.stringMatching(/^rm: remove .*notes\.txt/)];
  expect(await subjects('--file', join(user.root, 'link/notes.txt'), '--since', '7d')).toEqual(touched);
  expect(await subjects('--file', 'notes.txt')).toEqual([...touched, 'ls notes.txt']);
  expect(await subjects('--dir', '../other', '--verdict', 'unasked')).toEqual(['ls notes.txt', FORMULA]);
});

it('gives the same answers from a server as from the folder, and again once the index is deleted', async () => {
  const paths = ['actions', 'runs', 'statistics?days=90'];
  const answers = () =>
    Promise.all([...paths.map((path) => user.api(`/api/${path}`)), user.json('actions'), user.json('runs')]);
  const before = await answers();
  const [{ actions }, runs, , { items }, listed] = before;
  expect(new Set(items.map(({ runId }) => runId)).size).toBeGreaterThan(3);
  expect([items, listed.items]).toMatchObject([actions.toReversed(), runs]);
  expect((await as(ann, 'actions')).items).toEqual(items);
  rmSync(join(user.data, 'index.sqlite'));
  expect(await answers()).toEqual(before);
});

it('writes CSV whose cells stay text', async () => {
  const [headings, line, end] = (await user.belay(['actions', '--csv', '--limit', '1'])).stdout.split('\n');
  expect([headings, end]).toEqual([expect.stringMatching(/^at,runId,.*,link$/), '']);
  expect(line).toContain(`,"'=cmd|calc; echo ""a,b"" >/dev/null",`);
});

it("lists a run's command, folder and outcome, and pages", async () => {
  expect((await user.belay(['runs', '--outcome', 'failed', '--match', 'RM -I'])).stdout).toMatch(
    new RegExp(`\\n${program} +ended \\(exit code 3\\) .* ${user.cwd} +bash -c 'rm -i.*\\n$`),
  );
  expect(await user.api(`/api/runs?limit=2&before=${elsewhere}`)).toMatchObject([{ runId: program }, { runId: agent }]);
});

it('shows a viewer no command or folder, and lets them search for none', async () => {
  const token = await addToken(user, 'vera', 'viewer');
  expect((await as(token, 'runs', '--limit', '1')).items).toMatchObject([
    { command: '', cwd: '', outcome: 'succeeded' },
  ]);
  expect((await as(token, 'runs', '--match', 'rm')).error).toBe('operators_only');
});

it.each([
  'since=soon',
  'until=2030-02-31T00:00:00Z',
  'dir=relative',
  'from=1',
  'match=a&match=b',
  `match=${'a'.repeat(1001)}`,
])('refuses a query with %#', async (query) =>
  expect((await user.api(`/api/actions?${query}`)).error.code).toBe('request_invalid'),
);

it('names a damaged run and searches the others with no server, and loses the runs that are pruned', async () => {
  const damage = `UPDATE events SET body = replace(body, 'origin', 'forged') WHERE body LIKE '%origin main%'`;
  runSql(join(user.data, 'journal.sqlite'), damage);
  expect(await user.api('/api/statistics')).toMatchObject({
    unread: 0,
    unreadable: [{ runId: agent, code: 'journal_damaged' }],
  });
  user.server.child.kill();
  expect(await user.server.exited).toBe(0);
  expect(await user.json('actions', '--file', 'notes.txt')).toMatchObject({
    code: 1,
    items: [{ runId: agent }, { runId: program }, { link: expect.stringMatching(`^belay replay ${elsewhere} --at`) }],
    stderr: expect.stringContaining(`Run ${agent} was searched only in part`),
  });
  await user.json('prune', '--older-than', '0');
  expect(readFileSync(join(user.data, 'index.sqlite'), 'latin1')).not.toContain('notes.txt');
  expect(await user.json('actions')).toMatchObject({ code: 0, items: [] });
});
