import { mayWriteWorkspace, whyReadOnly, whyUnmountable } from './access.js';
import { narrow, NO_SANDBOX } from './settings.js';

const roots = (...paths) => paths.map((path) => ({ path }));

describe('narrowing', () => {
  const granted = {
    ...NO_SANDBOX,
    enabled: true,
    user: 'agent',
    read: roots('/lib', '/cache/keep'),
    write: roots('/cache'),
  };

  it('turns the sandbox on, and never off', () => {
    expect(narrow(NO_SANDBOX, { enabled: true })).toEqual({ sandbox: { ...NO_SANDBOX, enabled: true }, ignored: [] });
    expect(narrow(granted, { enabled: false })).toEqual({ sandbox: granted, ignored: [['enabled']] });
  });

  it('leaves what is not stated, and never changes the user', () => {
    expect(narrow(granted, { user: 'other' })).toEqual({ sandbox: granted, ignored: [['user']] });
  });

  it('keeps a part of what was granted, and notes out of what no link may lead it', () => {
    const { sandbox, ignored } = narrow(granted, { read: ['/lib/a', '/library', '/'], write: ['/cache/a', '/lib'] });
    expect(sandbox.read).toEqual([{ path: '/lib/a', within: '/lib' }, { path: '/cache/keep' }]);
    expect(sandbox.write).toEqual([{ path: '/cache/a', within: '/cache' }]);
    expect(ignored).toEqual([
      ['read', 1],
      ['read', 2],
      ['write', 1],
    ]);
    expect(narrow(sandbox, { write: ['/cache/a/b'] }).sandbox.write).toEqual([
      { path: '/cache/a/b', within: '/cache' },
    ]);
  });

  it('neither drops nor steps into a read-only part of a writable path', () => {
    expect(narrow(granted, { read: [], write: ['/cache/keep/a'] }).sandbox).toMatchObject({
      read: roots('/cache/keep'),
      write: [],
    });
  });
});

describe('access', () => {
  const isolation = { checkout: '/src/repo', tree: '/data/tree' };
  const task = (...grants) => ({ grants, isolation });

  it('to the workspace needs the grant to edit, and no read root on it', () => {
    const cases = [
      [[], undefined],
      [[], task('edit')],
      [[], task('read', 'command')],
      [['/w'], undefined],
    ];
    expect(cases.map(([read, each]) => mayWriteWorkspace('/w', read, each))).toEqual([true, true, false, false]);
  });

  it.each([
    ['/src/repo', task('edit'), false],
    ['/src', task('edit'), false],
    ['/src/repo/build', task('edit'), false],
    ['/src/repo2', task('edit'), true],
    ['/cache', task('command'), true],
    ['/cache', task('read'), false],
    ['/data/tree/build', task('command'), false],
    ['/shared', undefined, false],
    ['/src/repo', undefined, true],
  ])('to the write root %s, for the task %j, is writable: %s', (path, each, isWritable) => {
    expect(whyReadOnly(path, ['/shared'], each) === undefined).toBe(isWritable);
  });

  it("is never to the machine's own folders, the home folder or Belay's data", () => {
    const paths = [
      '/',
      '/run',
      '/proc/1',
      '/dev',
      '/home/a',
      '/data/runner',
      '/home/a/src',
      '/run/postgresql',
      '/data2',
    ];
    expect(paths.filter((path) => !whyUnmountable(path, { home: '/home/a', data: '/data' }))).toEqual(paths.slice(-3));
  });
});
