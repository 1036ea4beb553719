import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';

const WIDGETS = fileURLToPath(new URL('../support/widgets.js', import.meta.url));
const user = useInstallation({ shared: true });
beforeAll(() => user.up(['--split']));

const got = () =>
  (user.file('got') ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
beforeEach(() => user.write('got'));
const start = (args, flags) => user.start([process.execPath, WIDGETS, ...args], flags);

it('lists the options of each menu, and gives the program what a person chose', async () => {
  const runId = await start(['prompts', 'select', 'checkbox', 'toggle', 'scrolling']);
  const select = await user.prompt(runId);
  const card = (await user.belay(['prompts'])).stdout;
  expect(card).toContain('│  2. Spicy hot');
  expect(card).toContain(`belay choose ${select.id} OPTION`);
  expect((await user.json('answer', select.id, 'anything')).error).toBe('option_invalid');
  expect((await user.json('choose', select.id, '2')).items).toMatchObject([{ outcome: 'applied' }]);

  await user.json('choose', (await user.prompt(runId, ({ menu }) => menu.multiple)).id, 'Sweet', '2');
  await user.json('answer', (await user.prompt(runId, ({ kind }) => kind === 'confirm')).id, 'No');

  const { id } = await user.prompt(runId, ({ menu }) => menu.hasMore);
  const answer = (options) => user.api(`/api/prompts/${id}/answer`, { options });
  expect(await answer([{}])).toMatchObject({ error: { code: 'request_invalid' } });
  expect(await answer(['item 99'])).toMatchObject({ error: { code: 'option_not_reached' } });
  expect(await answer(['item 12'])).toMatchObject({ outcome: 'applied' });

  const decisions = (await user.ended(runId)).filter(({ type }) => type === 'DecisionMade');
  expect(got()).toEqual(['Spicy hot', ['Spicy hot', 'Sweet'], false, 'item 12']);
  expect(decisions.map(({ data }) => data.options?.map(({ label }) => label) ?? data.decision)).toEqual([
    ['Spicy hot'],
    ['Sweet', 'Spicy hot'],
    'deny',
    ['item 99'],
    ['item 12'],
  ]);
});

it('lets a rule choose, and leaves a journal that verifies', async () => {
  const rule = (name, choose) => ({ name, match: { questions: ['Pick a *'] }, action: 'allow', choose });
  const rules = [rule('both', ['Plain', 'Sweet']), rule('one', 'Sweet'), rule('never', 'No')];
  const runId = await start(['clack', 'select', 'checkbox', 'toggle'], user.config({ policies: { rules } }));
  await until('three answers', () => got().length === 3);
  await user.ended(runId);
  expect(got()).toEqual(['Sweet', ['Plain', 'Sweet'], false]);
  expect((await user.json('verify', runId)).code).toBe(0);
});
