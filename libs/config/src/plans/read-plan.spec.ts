import { readFileSync } from 'node:fs';
import { DEFAULT_PLAN_LIMITS } from '#domain/run/plans/limits';
import { task, validated } from '../../../domain/test/plan-scenario.js';
import { readConfig } from '../read-config.js';
import { jsonSchema } from '../schema.js';
import { planFile } from './plan-schema.js';
import { planHash, paramsOf, readPlan } from './read-plan.js';

const shipped = (path) => readFileSync(new URL(`../../../../${path}`, import.meta.url), 'utf8');
const withTask = (fields) => `tasks:\n  - { id: z, shell: z }\n  - { id: a, ${fields} }\n`;
const withBudget = (fields) => `tasks: [{ id: a, shell: a }]\nbudget: { ${fields} }\n`;
const many = (count) => ({ tasks: Array.from({ length: count }, (_, at) => task(`t${at}`)) });
const ids = ({ tasks }) => tasks.map(({ id }) => id);

function refusalOf(file, context) {
  try {
    return validated(file, context);
  } catch (error) {
    expect(error.code).toBe('plan_invalid');
    return error.message;
  }
}

it('an admitted plan cannot be changed, however deep', () => {
  const plan = validated(withTask('command: [ls], depends_on: [z], env: { A: b }'));
  const [, { work, dependsOn, grants, env }] = plan.tasks;
  expect([plan, plan.budget, plan.tasks, work.argv, dependsOn, grants, env].map(Object.isFrozen)).not.toContain(false);
});

it('a refusal names the file, line, field, value and limit of everything that is wrong', () => {
  expect(refusalOf('budget:\n  max_workers: 17\ntasks:\n  - id: a\n    shell: a\n    depends_on:\n      - b\n')).toBe(
    'plan.yaml:2: budget.max_workers is 17, and must be from 1 to 16\nplan.yaml:7: tasks[0].depends_on[0] is "b", which is not a task of this plan',
  );
});

describe('tasks', () => {
  it.each(['', 'name: x', 'tasks: []', 'tasks:'])('a plan has at least one, so %j is refused', (text) => {
    expect(refusalOf(text)).toMatch(/must have at least one task/);
  });

  it.each([
    ['writes: false', /needs exactly one of/],
    ['shell: a, command: [a]', /needs exactly one of/],
    ['shell: a, agent: claude, prompt: b', /needs exactly one of/],
    ['agent: claude', /prompt is missing/],
    ['prompt: b', /agent is missing/],
    ['agent: claude, prompt: " "', /prompt may not be blank/],
    ['agent: clod, prompt: b', /agent is "clod", and must be one of .*claude/],
    ['command: ls -l', /must be a list/],
    ['command: [" "]', /must start with a program/],
    ['shell: a, model: big', /model is for a task with an `agent`/],
  ])('each has one prompt or one command, so {%s} is refused', (fields, message) => {
    expect(refusalOf(withTask(fields))).toMatch(message);
  });

  it.each(['a b', 'a/b', '..', 'é', 'a'.repeat(65)])(
    'an id is up to 64 letters, digits, _ and -, so %j is refused',
    (id) => {
      expect(refusalOf({ tasks: [task(id)] })).toMatch(/tasks\[0\]\.id .* must be 1 to 64/);
    },
  );

  it('ids differ by more than case, and the refusal names both', () => {
    expect(refusalOf({ tasks: [task('Lint'), task('lint')] })).toMatch(/is "lint", and an earlier task is "Lint"/);
  });

  it('an unknown field is refused, with the one that was likely meant', () => {
    expect(refusalOf(withTask('shell: a, depends: [z]'))).toMatch(
      /:3: tasks\[1\]\.depends is not a known key; did you mean "depends_on"/,
    );
  });

  it.each(['/tmp', '..', 'a/../..', '~/x'])("a task's folder is inside the plan's, so %j is refused", (cwd) => {
    expect(refusalOf(withTask(`shell: a, cwd: "${cwd}"`))).toMatch(/cwd .* must be inside/);
  });

  it('an agent of the config can be named, in any case', () => {
    const { agents } = readConfig('agents: [{ id: Helper, command: [./helper] }]', '/config.yaml');
    expect(validated(withTask('agent: HELPER, prompt: b'), { agents }).tasks[1].work.agent).toBe('helper');
  });
});

describe('dependencies', () => {
  it('a task cannot depend on itself', () => {
    expect(refusalOf({ tasks: [task('a', 'a')] })).toMatch(/cannot depend on itself/);
  });

  it('a cycle is refused, naming its tasks and no others', () => {
    expect(refusalOf({ tasks: [task('x', 'a'), task('a', 'b'), task('b', 'c'), task('c', 'a')] })).toMatch(
      /tasks\[1\]\.depends_on is part of a cycle: a → b → c → a$/,
    );
  });

  it('the order is that of the dependencies, and otherwise as written', () => {
    expect(ids(validated({ tasks: [task('d', 'c', 'b'), task('c', 'a'), task('b'), task('a')] }))).toEqual([
      'b',
      'a',
      'c',
      'd',
    ]);
  });

  describe.each(['depends_on', 'grants'])('%s is a list of names or absent', (key) => {
    it.each(['null', '', '"z"', 'read', '{}'])('so %j is refused', (value) => {
      expect(refusalOf(withTask(`shell: a, ${key}: ${value}`))).toMatch(`tasks[1].${key} is `);
    });

    it.each(['[42]', '[null]', '[" "]', '[[z]]'])('so %s is refused, with its index', (value) => {
      expect(refusalOf(withTask(`shell: a, ${key}: ${value}`))).toMatch(`tasks[1].${key}[0] `);
    });
  });
});

describe('limits', () => {
  it.each([
    ['small', 5],
    ['medium', 20],
    ['large', 50],
  ])('the size %s caps a plan at %i tasks, and the refusal names it and its setting', (size, most) => {
    expect(validated(many(most), { limits: { size } }).tasks).toHaveLength(most);
    expect(refusalOf(many(most + 1), { limits: { size } })).toMatch(
      new RegExp(`"${size}" takes at most ${most}.*plans.size`),
    );
  });

  it('no plan is admitted while plans are turned off', () => {
    expect(refusalOf(many(1), { limits: { enabled: false } })).toMatch(/turned off by `plans.enabled`/);
  });

  it('with no budget a plan has one worker, an hour, 180 s of silence and one retry', () => {
    expect(validated(many(1)).budget).toEqual({
      workers: 1,
      wallMs: 3_600_000,
      stallMs: 180_000,
      retries: 1,
      launches: 200,
    });
  });

  it.each(['500000', '"500000"'])('the wall %s is a whole number, and wins over the default', (value) => {
    expect(validated(withBudget(`max_wall_seconds: ${value}`)).budget.wallMs).toBe(500_000_000);
  });

  it.each([
    '0.9',
    '1.9',
    '-60',
    'null',
    'true',
    '.nan',
    '.inf',
    '""',
    '"1e3"',
    '"0x10"',
    '"-1"',
    '[1]',
    '30s',
    '9007199254740992',
  ])('a limit is a whole number or decimal digits, so %s is refused', (value) =>
    expect(refusalOf(withBudget(`max_wall_seconds: ${value}`))).toMatch(/max_wall_seconds is .*must be a whole number/),
  );

  it('0 retries means none, and 0 leaves the wall, the stall limit and tokens unset', () => {
    const { budget } = validated(withBudget('max_retries: 0, max_wall_seconds: 0, stall_seconds: 0, max_tokens: 0'));
    expect(budget).toMatchObject({ retries: 0, wallMs: 3_600_000, stallMs: 180_000 });
  });

  it.each([
    ['max_workers: 0', '1 to 16'],
    ['max_workers: 17', '1 to 16'],
    ['max_retries: 4', '0 to 3'],
    ['stall_seconds: 1', '30 to'],
    ['stall_seconds: 29', '30 to'],
    ['max_wall_seconds: 9007199254741', '1 to 9007199254740'],
  ])('{%s} is refused, and neither trimmed nor wrapped', (field, range) => {
    expect(refusalOf(withBudget(field))).toMatch(`must be from ${range}`);
  });

  const agents = (budget, agent = 'claude') => ({
    budget,
    tasks: [task('test'), ...['a', 'b', 'c'].map((id) => ({ id, agent, prompt: 'Look.' }))],
  });

  it('on tokens and cost are absent unless they are set, and 0 sets none', () => {
    const set = { max_tokens: 150_000, max_tokens_per_task: '50000', max_cost: '$2.50' };
    const { budget } = validated(agents(set));
    expect(budget).toMatchObject({ maxTokens: 150_000, maxTokensPerTask: 50_000, maxCostMicros: 2_500_000 });
    expect(planHash(validated(agents({ max_tokens: 0, max_cost: 0 })))).toBe(planHash(validated(agents({}))));
  });

  it.each([
    [{ max_tokens: 149_999 }, 'is 149,999, less than 3 agent tasks × 50,000 = 150,000'],
    [{ max_tokens_per_task: 49_999 }, 'needs at least 50,000'],
    [{ max_tokens: 200_000, max_tokens_per_task: 200_001 }, 'is 200,001, more than the 200,000 of max_tokens'],
    [{ max_tokens: 200_000, max_tokens_per_task: 70_000 }, 'less than 3 agent tasks × 70,000 = 210,000'],
    [{ max_tokens_per_task: 2 ** 52 }, '3 agent tasks × 4,503,599,627,370,496 is more than can be counted'],
    [{ max_cost: '2,50' }, 'must be an amount of dollars'],
  ])('%j is refused with its arithmetic', (budget, why) => expect(refusalOf(agents(budget))).toContain(why));

  it.each([
    ['max_tokens', 500_000, 'mine', 'does not report its usage'],
    ['max_tokens_per_task', 500_000, 'mine', 'does not report its usage'],
    ['max_cost', 5, 'codex', 'reports no cost'],
  ])('%s of %s is refused by name for %s', (key, limit, agent, why) => {
    expect(refusalOf(agents({ [key]: limit }, agent), { agents: [{ id: 'mine', adapter: 'acp' }] })).toMatch(
      new RegExp(`${key}.*the task "a" ${why}`),
    );
  });
});

describe('grants', () => {
  it.each([
    ['agent: claude, prompt: b', ['read']],
    ['agent: claude, prompt: b, writes: true', ['read', 'edit', 'command']],
    ['agent: claude, prompt: b, grants: []', []],
    ['agent: claude, prompt: b, grants: [fetch, read, read]', ['read', 'fetch']],
    ['shell: a', ['read', 'edit', 'command']],
    ['shell: a, writes: false', ['read']],
  ])('an agent reads and a command writes unless they say otherwise, so {%s} has %j', (fields, grants) => {
    expect(validated(withTask(fields)).tasks[1].grants).toEqual(grants);
  });

  it.each([
    ['grants: [write]', /cannot be "write"/],
    ['grants: [edit], writes: false', /writes is false, but the grants let it write/],
    ['grants: [read], writes: true', /name nothing that writes/],
    ['grants: [read, mcp]', /asks for mcp, and `plans.grants` in the config allows only read, edit, command/],
  ])('a grant that is unknown, contradicted or beyond the config is refused: {%s}', (fields, message) => {
    expect(refusalOf(withTask(`shell: a, ${fields}`), { limits: { grants: ['read', 'edit', 'command'] } })).toMatch(
      message,
    );
  });
});

describe('parameters', () => {
  const file = {
    description: 'For ${v}',
    tasks: [
      { id: 'a', agent: 'claude', prompt: 'Ship ${v}, not $${v}' },
      { id: 'b', shell: 'tag "${v}"' },
    ],
  };

  it('are filled in prompts and the description, once, and reach commands as variables only', () => {
    const v = '$& ${v}; rm x';
    expect(validated(file, { params: { v } })).toMatchObject({
      description: `For ${v}`,
      tasks: [
        { work: { prompt: `Ship ${v}, not \${v}` } },
        { work: { argv: ['/bin/sh', '-c', 'tag "${v}"'] }, env: { v } },
      ],
    });
  });

  it('are refused when missing, and when unused', () => {
    expect(refusalOf(file)).toMatch(/tasks\[0\]\.prompt needs the parameter "v"/);
    expect(refusalOf({ params: ['w'], tasks: [task('a')] })).toMatch(/params\[0\] needs the parameter "w"/);
    expect(refusalOf(file, { params: { v: '1', w: '2' } })).toMatch(/"w" is given, and nothing in the plan uses it/);
  });

  it.each([
    [{ tasks: [task('${v}')] }, 'z'],
    [{ tasks: [task('z'), { ...task('a', '${v}') }] }, 'z'],
    [{ tasks: [{ id: 'a', agent: '${v}', prompt: '${v}' }] }, 'claude'],
    [{ tasks: [{ ...task('a'), grants: ['${v}'] }] }, 'read'],
    [{ tasks: [task('a')], budget: { max_workers: '${v}' } }, '2'],
  ])('never fill an id, an edge, an agent, a grant or the budget: %j', (plan, v) => {
    expect(refusalOf(plan, { params: { v } })).toContain('"${v}"');
  });

  it('that a plan uses are known without their values', () => {
    const text = JSON.stringify({
      ...file,
      params: ['w'],
      tasks: [...file.tasks, { id: 'c', command: ['sh', '-c', '$x'] }],
    });
    expect(paramsOf({ path: 'plan.yaml', text }).sort()).toEqual(['v', 'w', 'x']);
  });
});

describe('the hash that an approval binds to', () => {
  const hash = (text, context) => planHash(validated(text, context));

  it('is of the admitted plan, however its file is spelt', () => {
    expect(hash('# mine\r\nTasks:\r\n- ID: a\r\n  Shell: a\r\nbudget: { Max-Workers: "2" }')).toBe(
      hash(withBudget('max_workers: 2')),
    );
  });

  it('changes with a command, a variable, a grant, a limit or a parameter', () => {
    const hashes = [
      ...['shell: a', 'shell: b', 'shell: a, env: { A: b }', 'shell: a, grants: [mcp]'].map((fields) =>
        hash(withTask(fields)),
      ),
      hash(`${withTask('shell: a')}budget: { max_retries: 0 }`),
      ...['1', '2'].map((v) => hash(withTask('shell: $v'), { params: { v } })),
    ];
    expect(new Set(hashes).size).toBe(hashes.length);
  });
});

it.each([
  ['JSON in a code fence', '```json\n{"tasks":[{"id":"a","shell":"a","writes":false}]}\n```\n'],
  [
    'a BOM, CRLF, other letter case and `no`',
    '\uFEFFTasks:\r\n- ID: a\r\n  Shell: a\r\n  Writes: no\r\n  Depends-On: []\r\n',
  ],
])('a plan is read as tolerantly as a config: %s', (_, text) => {
  expect(validated(text)).toEqual(validated({ tasks: [task('a')] }));
});

it('the shipped JSON Schema is that of the reader', () => {
  expect(JSON.parse(shipped('deploy/plan.schema.json'))).toEqual(jsonSchema(planFile));
});

it('the built-in plan is admitted, and only reads', () => {
  const context = { params: {}, limits: { ...DEFAULT_PLAN_LIMITS, grants: ['read'] }, agents: [] };
  expect(ids(readPlan({ path: 'review.yaml', text: shipped('plans/review.yaml') }, context))).toEqual(['review']);
});
