import { Redactor } from '#domain/redaction/redactor';
import { task, validated } from '../../../test/plan-scenario.js';
import { planCard } from './plan-card.js';

const cardOf = (file, options, context) =>
  planCard(validated(file, context), {
    path: 'plan.yaml',
    detached: false,
    redactor: new Redactor(['hunter2-hunter2']),
    ...options,
  });

it("shows the name, the budget as admission read it, and each task's dependencies, grants and filled-in summary", () => {
  const tasks = [{ id: 'fix', agent: 'claude', prompt: 'Fix ${what}', writes: true }, task('test', 'fix')];
  expect(
    cardOf(
      { name: 'release', budget: { max_workers: '2', max_wall_seconds: '1800' }, tasks },
      {},
      { params: { what: 'the build' } },
    ),
  ).toMatchInlineSnapshot(`
   "Plan release: 2 tasks, from plan.yaml
     workers: up to 2   wall: 30 min   stall: 3 min   retries: 1   tokens and cost: no limit
     It WRITES, in a git worktree made from HEAD, and commits its work to a new branch.

     fix  [read, edit, command]
       │ claude: Fix the build
     test  after fix  [read]
       │ (with what) $ test"
  `);
});

it('states a wall that was not set, and flags a detached run', () => {
  expect(cardOf({ tasks: [task('a')] }, { detached: true })).toMatch(
    /wall: .* \(the default\)[^]*only reads[^]*DETACHED/,
  );
});

it('shows the limits on spend, a total that looks too small, and what the config has added', () => {
  const tasks = ['a', 'b'].map((id) => ({ id, agent: 'claude', prompt: 'Look.' }));
  const limits = { models: { claude: { scan: 'small' } }, profiles: { night: { effort: 'high', verify: true } } };
  const card = cardOf({ budget: { max_tokens: 200_000 }, tasks }, {}, { limits, profile: 'night' });
  expect(card).toMatch(/tokens and cost: 200,000 tokens\n {2}WARNING: max_tokens looks too small/);
  expect(card).toContain('The profile night sets effort to high.\n  The task verify is added');
  expect(card).toMatch(/claude \(small, pinned, high effort\): Look[^]*verify +after a, b +\[read\] +a review/);
});

it('lists twelve tasks at most, with the number hidden, unless it is asked for whole', () => {
  const file = { tasks: Array.from({ length: 20 }, (_, at) => task(`t${at}`)) };
  expect([cardOf(file).match(/│/g).length, cardOf(file, { whole: true }).match(/│/g).length]).toEqual([12, 20]);
  expect(cardOf(file)).toMatch(/: 20 tasks[^]*… and 8 more/);
});

it('says when a command is cut', () => {
  const file = { tasks: [{ id: 'a', shell: `${'echo fine; '.repeat(30)}rm -r x` }] };
  expect([cardOf(file), cardOf(file, { whole: true })]).toEqual([
    expect.stringMatching(/…\n.*are cut/),
    expect.stringMatching(/rm -r x$/),
  ]);
});

it('lets no task draw on the terminal or show a secret', () => {
  const card = cardOf({
    description: '\x1b[2J',
    tasks: [{ id: 'a', shell: 'login hunter2-hunter2\n\x1b[1A', env: { KEY: 'other' } }],
  });
  expect(card).not.toMatch(/\x1b|hunter2|other/);
  expect(card.split('\n').at(-1)).toMatch(/^ {4}│ \(with KEY\) \$ login /);
});
