import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CONFINED, CONFINING_SERVER, giveToAgent } from '../support/sandbox.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const call = (name, input) => ({ tool: { name: `mcp__belay__${name}`, input } });

/** Such a rule holds Claude's call itself, which must not make two questions of one. */
const CAREFUL = { name: 'careful', match: { tools: ['mcp__belay__forget_note'] }, action: 'ask' };

let gated;
beforeAll(async () => (gated = await new GatedAgent(CLAUDE).setUp([], CONFINING_SERVER)));
afterAll(() => gated.remove());

async function launch(sandbox) {
  const { user, agent } = gated;
  giveToAgent(dirname(agent.cwd));
  gated.runId = await user.start(
    agent.argv,
    user.config({ mcp: { notes: true }, sandbox, policies: { rules: [CAREFUL] } }),
    agent,
  );
}

it('the real claude, confined, keeps notes with one approval each, and gets past no wall by them', async () => {
  const { user, agent } = gated;
  const folder = join(agent.cwd, '.belay/notes');
  await launch(CONFINED);
  const asked = [];
  const writes = [
    call('write_note', { name: 'testing', content: 'Run make check.' }),
    call('write_note', { name: 'style', content: 'Tabs.', scope: 'project' }),
    call('write_note', { name: 'testing', content: 'Run nothing.' }),
    call('write_note', { name: 'stale', content: 'Old.' }),
    call('forget_note', { name: 'stale' }),
  ];
  await gated.turn(writes, async () => {
    for (const choice of ['allow', 'allow', 'deny', 'allow', 'allow']) asked.push((await gated.answer(choice)).summary);
  });
  expect(asked).toEqual([
    'Write the local note "testing"',
    'Write the project note "style"',
    'Replace the local note "testing"',
    'Write the local note "stale"',
    expect.stringContaining('forget_note'),
  ]);
  expect((await user.belay(['notes', '--json'], { cwd: agent.cwd })).items).toEqual([
    { scope: 'local', name: 'testing', firstLine: 'Run make check.' },
    { scope: 'project', name: 'style', firstLine: 'Tabs.' },
  ]);
  expect(gated.sentToModel).toContain('The note was not changed.');
  const { uid } = statSync(agent.cwd);
  expect([dirname(folder), folder, join(folder, 'style.md')].map((path) => statSync(path).uid)).toEqual([
    uid,
    uid,
    uid,
  ]);
  await user.json('end', gated.runId);
  await user.ended(gated.runId);

  await launch({ ...CONFINED, read: [folder] });
  await gated.turn(
    [
      call('read_note', { name: 'testing' }),
      call('read_note', { name: 'style' }),
      call('write_note', { name: 'more', content: 'No.', scope: 'project' }),
      call('forget_note', { name: 'style', scope: 'project' }),
    ],
    () => gated.answer('allow'),
  );
  const last = JSON.stringify(gated.model.requests.at(-1));
  for (const text of ['Run make check.', 'Tabs.', `write ${folder}/more.md`, `write ${folder}/style.md`])
    expect(last).toContain(text);
  expect(readdirSync(folder)).toEqual(['style.md']);
});
