import { writeFileSync } from 'node:fs';
import { useInstallation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { MARK, Project, reader, waitFor } from '../support/plans.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up());

const answering = (say) => [{ id: 'claude', command: fakeClaude(user, [{ say }, { waitFor: 'never' }]) }];

it('a running plan keeps its profile through a reload of its config, and the next plan gets the new one', async () => {
  const withWall = (seconds) => ({
    plans: { profile: 'night', profiles: { night: { budget: { max_wall_seconds: seconds } } } },
  });
  const config = user.config(withWall(7200));
  const project = new Project(user, [reader('a', `${MARK}; ${waitFor('go')}`), reader('b', 'true', 'a')]);
  const first = await project.start(...config);
  await project.reaches('a');
  writeFileSync(config[1], JSON.stringify(withWall(600)));
  expect((await project.belay('policy', 'reload', first, ...config)).code).toBe(0);
  const second = await project.start(...config);
  project.open('go');
  const views = await Promise.all([first, second].map((runId) => project.view(runId)));
  expect(views).toMatchObject([7200, 600].map((wall) => ({ status: 'completed', budget: { wallMs: wall * 1000 } })));
});

it('a saved plan keeps the verifier that it asks for', async () => {
  const config = user.config({ agents: answering('VERDICT: APPROVE') });
  const tasks = [{ id: 'look', agent: 'claude', prompt: 'Look around.' }, reader('count', 'true')];
  const project = new Project(user, { verify: true, tasks });
  await project.plan('save', project.file, '--name', 'checked', '--user', ...config);
  const { report } = await project.plan('run', 'checked', ...config);
  expect(report.tasks.at(-1)).toMatchObject({ id: 'verify', added: 'verifier', status: 'succeeded' });
});

it('doctor tries two models at a time', async () => {
  const models = { claude: { scan: 'one', change: 'two', verify: 'three' } };
  const config = user.config({ agents: answering('OK'), plans: { models } });
  const { items } = await user.belay(['doctor', '--models', '--json', ...config]);
  expect(items.filter(({ check }) => check === 'models of claude').map(({ status }) => status)).toEqual(
    Array(3).fill('ok'),
  );
  const [{ runId }] = await user.api('/api/runs?limit=1');
  const types = (await user.events(runId))
    .map(({ type }) => type)
    .filter((type) => /^Task(Dispatched|Ended)$/.test(type));
  expect(types.slice(0, 3)).toEqual(['TaskDispatched', 'TaskDispatched', 'TaskEnded']);
});
