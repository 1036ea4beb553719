import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEFAULT_PLAN_LIMITS } from '#domain/run/plans/limits';
import { findRepositoryConfig } from './config-file.js';
import { readConfig } from './read-config.js';
import { tightenBy, tightenPlanLimits } from './repository-config.js';

const read = (text) => readConfig(text, '/etc/belay/config.yaml');

describe('plans', () => {
  it("the operator's config moves each limit either way", () => {
    expect(read('').plans).toEqual({
      enabled: true,
      size: 'medium',
      grants: DEFAULT_PLAN_LIMITS.grants,
      launches: 200,
    });
    expect(read('plans: { size: Large, max_launches: 900 }').plans).toMatchObject({ size: 'large', launches: 900 });
    expect(read('plans: { enabled: no, size: small, grants: [] }').plans).toMatchObject({
      enabled: false,
      size: 'small',
      grants: [],
    });
  });

  it('an unknown size means medium, and a notice says so', () => {
    expect(read('plans: { size: huge }')).toMatchObject({
      plans: { size: 'medium' },
      notices: [expect.stringMatching(/plans.size .* medium/)],
    });
  });
});

describe("a repository's config", () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  function tightened(own, wanted) {
    writeFileSync(join(folder, '.belay.yaml'), `plans: { ${wanted} }`);
    return tightenPlanLimits(findRepositoryConfig(folder), read(`plans: { ${own} }`).plans);
  }

  it.each([
    ['', 'size: small', { size: 'small' }],
    ['size: unrestricted', 'size: large', { size: 'large' }],
    ['', 'max_launches: 3', { launches: 3 }],
    ['', 'enabled: false', { enabled: false }],
    ['', 'grants: []', { grants: [] }],
    ['enabled: false, grants: []', 'size: small', { enabled: false, grants: [] }],
  ])('tightens {%s} with {%s}, where false and empty are not absent', (own, wanted, limits) => {
    expect(tightened(own, wanted)).toMatchObject({ limits, notices: [] });
  });

  it.each([
    ['', 'size: large'],
    ['size: small', 'size: huge'],
    ['', 'max_launches: 201'],
    ['max_launches: 3', 'max_launches: 0'],
    ['enabled: false', 'enabled: true'],
    ['grants: [read]', 'grants: [read, edit]'],
  ])('cannot loosen {%s} with {%s}, and a warning names the key', (own, wanted) => {
    expect(tightened(own, wanted)).toEqual({
      limits: read(`plans: { ${own} }`).plans,
      notices: [expect.stringContaining(`.belay.yaml:1: plans.${wanted.split(':')[0]} is ignored`)],
    });
  });

  it('can add no hook and no agent', () => {
    const text = 'hooks: [{ event: run_start, command: [x] }]\nagents: [{ id: a, command: [x] }]';
    const { notices } = tightenBy({ path: '.belay.yaml', text }, read('').policy, 'repository');
    expect(notices.map((notice) => /(\w+) is ignored/.exec(notice)[1]).sort()).toEqual(['agents', 'hooks']);
  });
});

describe('hooks', () => {
  it("a hook has 30 s unless it says otherwise, and a relative program is the config's own", () => {
    expect(
      read(
        'hooks:\n- { event: run_start, command: [./note, a b] }\n- { name: x, event: Process-Stop, agent: a*, command: [logger], timeout: 2s }',
      ).hooks,
    ).toEqual([
      { name: 'run_start 1', event: 'run_start', agent: null, argv: ['/etc/belay/note', 'a b'], timeoutMs: 30_000 },
      { name: 'x', event: 'process_stop', agent: 'a*', argv: ['logger'], timeoutMs: 2000 },
    ]);
  });

  it.each([
    [
      'a matcher on a run hook',
      '{ event: run_stop, agent: a, command: [x] }',
      /hooks\[0\]\.agent is for process_start/,
    ],
    [
      'a command line, since there is no shell',
      '{ event: run_stop, command: "x | y" }',
      /must be a list.*\[sh, -c, LINE]/,
    ],
    ['an unknown event', '{ event: before_tool, command: [x] }', /cannot be "before_tool"/],
    [
      'one name for two',
      '{ name: n, event: run_stop, command: [x] }, { name: n, event: run_start, command: [x] }',
      /used twice/,
    ],
  ])('%s is an error', (_, hooks, message) => {
    expect(() => read(`hooks: [${hooks}]`)).toThrow(message);
  });
});
