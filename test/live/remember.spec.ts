import { DEFAULT_SIZE } from '#domain/launch';
import { until } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const gated = new GatedAgent(CLAUDE);
const { user } = gated;
const RULES = [{ name: 'production', match: { commands: ['touch deployed'] }, action: 'ask', approvals: 2 }];
beforeAll(async () => {
  await gated.setUp();
  await gated.launch([], { rules: RULES });
});
afterAll(() => gated.remove());

it("answers the real Claude's dialog by a rule that was remembered in the queue, until it is forgotten", async () => {
  const queue = inTerminal(user, ['prompts', '--watch'], DEFAULT_SIZE);
  const person = async () => {
    await queue.shows('2s ago');
    queue.type('m');
    await queue.shows('│ run exactly: touch built');
    await queue.shows('4s ago');
    queue.type('p');
    await queue.shows('It is remembered for the project.');
    queue.type('q');
  };
  const build = { shell: 'touch built' };
  expect(await gated.turn([build, build], person)).toMatchObject([
    { verdict: 'allowed', by: 'owner', exitCode: 0 },
    { verdict: 'allowed', by: 'policy', rule: expect.stringMatching(/^remembered:/), exitCode: 0 },
  ]);

  const [{ id }] = (await user.json('policy', 'remembered')).items;
  await user.json('policy', 'forget', id);
  expect(await gated.turn([build], () => gated.answer('allow'))).toMatchObject([{ by: 'owner' }]);
});

it("holds the real Claude's call for two people, one of them at its terminal, and asks neither again", async () => {
  const [{ token }] = (await user.json('token', 'add', 'ann', '--role', 'operator')).items;
  const terminal = inTerminal(user, ['attach', 'claude'], DEFAULT_SIZE);
  const people = async () => {
    const { id } = await user.prompt(gated.runId);
    await terminal.shows('2s ago');
    terminal.type('a');
    await terminal.shows('So far: owner.');
    expect((await user.json('allow', id)).error).toBe('already_approved');
    expect(gated.made('deployed')).toBe(false);
    await user.belay(['allow', id, '--url', user.server.url], { env: { ...user.env, BELAY_TOKEN: token } });
  };
  expect(await gated.turn([{ shell: 'touch deployed' }], people)).toMatchObject([
    { verdict: 'allowed', approvedBy: ['owner', 'ann'], exitCode: 0 },
  ]);
  await until('the file', () => gated.made('deployed'));
  expect((await user.events(gated.runId, 'ApprovalGiven')).map(({ data }) => data.actor.name)).toEqual([
    'owner',
    'ann',
  ]);
  expect((await user.json('verify', gated.runId)).items).toMatchObject([{ ok: true }]);
});
