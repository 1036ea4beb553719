import { rankRunners } from './placement.js';

const runner = (runnerId, fields = {}) => ({
  runnerId,
  machine: runnerId,
  cwd: '/',
  labels: [],
  capacity: null,
  agents: 0,
  ...fields,
});
const chosen = (runners, need = {}) => {
  try {
    return rankRunners(runners, { agents: 1, labels: [], ...need }).map(({ runnerId }) => runnerId);
  } catch (error) {
    return error.code;
  }
};

it('offers the least busy runner first, and none that the whole run would overfill', () => {
  const runners = [runner('a', { agents: 3 }), runner('b', { agents: 1, capacity: 3 })];
  expect(chosen(runners, { agents: 2 })).toEqual(['b', 'a']);
  expect(chosen(runners, { agents: 3 })).toEqual(['a']);
  expect(chosen(runners.slice(1), { agents: 3 })).toBe('runners_full');
  expect(chosen([])).toBe('runner_unavailable');
});

it('needs every label on one runner, in any letter case', () => {
  const runners = [runner('a', { labels: ['GPU'] }), runner('b', { labels: ['arm'] })];
  expect(chosen(runners, { labels: ['gpu'] })).toEqual(['a']);
  expect(chosen(runners, { labels: ['gpu', 'arm'] })).toBe('no_such_runner');
});

it("keeps a run on the caller's machine, even if that is full, unless a label asks for another", () => {
  const runners = [runner('here', { agents: 1, capacity: 1 }), runner('there', { labels: ['gpu'] })];
  expect(chosen(runners, { machine: 'here' })).toBe('runners_full');
  expect(chosen(runners, { machine: 'here', labels: ['gpu'] })).toEqual(['there']);
  expect(chosen(runners, { machine: 'laptop' })).toEqual(['there']);
});
