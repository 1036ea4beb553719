import { identityText, keptTasks } from './resume.js';

describe("a task's identity", () => {
  const work = { agent: 'claude', prompt: 'Fix it', model: null };
  const TASK = { id: 'a', work, grants: ['read', 'edit'], dependsOn: ['x', 'y'], env: { A: '1', B: '2' } };
  const identity = (task, place) => identityText({ ...TASK, ...task }, { cwd: '/repo', base: 'abc', ...place });

  it('stays when its grants or variables are reordered', () => {
    expect(identity({ grants: ['edit', 'read'], env: { B: '2', A: '1' } })).toBe(identity());
  });

  it.each([
    ['prompt', { work: { ...work, prompt: 'Fix it!' } }],
    ['agent', { work: { ...work, agent: 'codex' } }],
    ['model', { work: { ...work, model: 'small' } }],
    ['grants', { grants: ['read'] }],
    ['order of dependencies', { dependsOn: ['y', 'x'] }],
    ['variables', { env: { A: '1', B: '3' } }],
    ['folder', {}, { cwd: '/repo/web' }],
    ['base commit', {}, { base: 'abd' }],
  ])('changes with its %s', (...[, task, place]) => {
    expect(identity(task, place)).not.toBe(identity());
  });

  it('differs however the same characters are split between fields', () => {
    const splits = [['a', 'b'], ['ab'], ['a', 'b', ''], ['aargv:1:b']];
    expect(new Set(splits.map((argv) => identity({ work: { argv } }))).size).toBe(splits.length);
  });
});

describe('a resume', () => {
  const task = (id, dependsOn = [], grants = ['read']) => ({ id, identity: id, dependsOn, grants });
  const TASKS = [task('a'), task('b', ['a'], ['edit']), task('c', ['b']), task('d')];
  const kept = (changes = {}, hasTree = true) => {
    const earlier = TASKS.map(({ id }) => ({ id, identity: id, succeeded: true, ...changes[id] }));
    return [...keptTasks(TASKS, earlier, hasTree)].join('');
  };

  it('keeps what succeeded and is unchanged', () => expect(kept()).toBe('abcd'));

  it.each([
    ['did not succeed', { succeeded: false }],
    ['has changed', { identity: 'other' }],
    ['has no recorded identity', { identity: undefined }],
    ['is new', { id: 'other' }],
  ])('runs a task that %s, and all that depends on it', (_, b) => expect(kept({ b })).toBe('ad'));

  it('runs the writing tasks again when their worktree is gone', () => expect(kept({}, false)).toBe('ad'));
});
