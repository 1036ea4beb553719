import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { realpathSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DataFolder } from '#platform/data-folder';
import { Notebook, notePathsFor } from './notebook.js';

let root, cwd, data, paths, notebook, local, project;
beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-notes-')));
  [cwd, data] = [join(root, 'shop'), new DataFolder(join(root, 'data'), {})];
  for (const folder of [cwd, data.path]) mkdirSync(folder);
  paths = notePathsFor(cwd, data);
  notebook = new Notebook(paths);
  ({ local, project } = notebook.folders);
});
afterEach(() => rmSync(root, { recursive: true }));

function put(folder, name, content) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

it('keeps a local note private in the data folder, and reads it before the project’s', () => {
  local.write('build', 'mine');
  expect(readdirSync(cwd)).toEqual([]);
  expect(dirname(paths.local)).toBe(join(data.path, 'notes'));
  expect(statSync(join(paths.local, 'build.md')).mode & 0o777).toBe(0o600);
  project.write('build', '\nours\nmore');
  expect(readFileSync(join(cwd, '.belay/notes/build.md'), 'utf8')).toBe('\nours\nmore');
  expect(notebook.find('build')).toEqual({ scope: 'local', text: 'mine' });
  expect(notebook.list()).toEqual([
    { scope: 'local', name: 'build', firstLine: 'mine' },
    { scope: 'project', name: 'build', firstLine: 'ours', shadowed: true },
  ]);
  expect([local.remove('build'), local.remove('build')]).toEqual([true, false]);
  expect(notebook.find('build')?.scope).toBe('project');
});

it('shares local notes within a repository, but not with a namesake or by a repository of dotfiles', () => {
  const [inside, namesake] = [join(cwd, 'src'), join(root, 'other/shop')];
  for (const folder of [inside, namesake]) mkdirSync(folder, { recursive: true });
  for (const top of [cwd, root]) put(join(top, '.git'), 'HEAD', '');
  const localOf = (folder) => notePathsFor(folder, data, root).local;
  expect(localOf(inside)).toBe(paths.local);
  expect(new Set([cwd, namesake, dirname(namesake)].map(localOf)).size).toBe(3);
});

it.each(['', ' \n'])('deletes nothing for the content %j', (content) => {
  local.write('build', 'kept');
  expect(() => local.write('build', content)).toThrow('To delete a note, forget it');
  expect(local.read('build')).toBe('kept');
});

it('takes 64 KiB and no byte more, in writing and in reading', () => {
  const most = 'é'.repeat(32 * 1024);
  local.write('full', most);
  expect(local.read('full')).toBe(most);
  expect(() => local.write('full', `${most}a`)).toThrow('at most 64 KiB');
  put(paths.local, 'full.md', `${most}a`);
  expect(() => local.read('full')).toThrow('is over 64 KiB');
});

it.each(['', '../up', 'a/b', 'a.md', '-a', 'a b', 'a\n', 'a'.repeat(65), 'nul', 'CON', 'Com1', 'lpt9'])(
  'refuses the name %j',
  (name) => {
    expect(() => local.write(name, 'text')).toThrow(/name is 1 to 64|device on Windows/);
    expect(() => project.read(name)).toThrow(/name is 1 to 64|device on Windows/);
    expect(readdirSync(data.path)).toEqual([]);
  },
);

it('refuses names that differ only by case, until one is removed', () => {
  project.write('Build', 'one');
  expect(() => project.write('build', 'two')).toThrow('differs only by case from the note "Build"');
  expect(() => project.read('build')).toThrow('differs only by case');
  put(paths.project, 'build.md', 'two');
  expect(notebook.list().map(({ problem }) => problem)).toEqual(Array(2).fill(expect.stringContaining('by case')));
  project.remove('build');
  expect(project.read('Build')).toBe('one');
});

it.each(['.belay', '.belay/notes', '.belay/notes/key.md'])('follows no link at %s', (place) => {
  const outside = join(root, 'outside');
  const file = put(join(outside, '.belay/notes'), 'key.md', 'decoy');
  mkdirSync(dirname(join(cwd, place)), { recursive: true });
  symlinkSync(join(outside, place), join(cwd, place));
  local.write('other', 'fine');
  expect(() => notebook.find('key')).toThrow(`${join(cwd, place)} is a link`);
  expect(notebook.list()).toMatchObject([{ firstLine: 'fine' }, { problem: expect.stringContaining('is a link') }]);
  if (place.endsWith('.md')) expect(project.remove('key')).toBe(true);
  else for (const act of ['write', 'remove']) expect(() => project[act]('key', 'new')).toThrow('is a link');
  expect(readFileSync(file, 'utf8')).toBe('decoy');
});

it('follows no link that has taken the place of the folder itself', () => {
  put(join(root, 'outside/.belay/notes'), 'key.md', 'decoy');
  rmSync(cwd, { recursive: true });
  symlinkSync(join(root, 'outside'), cwd);
  expect(() => project.read('key')).toThrow(`${cwd} is a link`);
});

it.each([
  ['is a link', (path) => linkSync(put(root, 'decoy', 'decoy'), path)],
  ['is a link', (path) => symlinkSync('nowhere', path)],
  ['not a plain file', (path) => execFileSync('mkfifo', [path])],
  ['not a plain file', (path) => mkdirSync(path)],
  ['not UTF-8', (path) => writeFileSync(path, Buffer.from('caf\xe9', 'latin1'))],
  ['not UTF-8', (path) => writeFileSync(path, 'a\0b')],
])('takes a note that %s for unreadable and not for absent, and still lists the others', (why, make) => {
  local.write('good', 'fine');
  project.write('bad', 'theirs');
  make(join(paths.local, 'bad.md'));
  expect(() => notebook.find('bad')).toThrow(why);
  expect(notebook.list()).toMatchObject([
    { name: 'bad', problem: expect.stringContaining(why) },
    { name: 'good', firstLine: 'fine' },
    { name: 'bad', scope: 'project' },
  ]);
});

it.each([
  ['a.md', '\ufeffCafé\r\nnext\r\n'],
  ['a.md', Buffer.from('\ufeffCafé\nnext\n', 'utf16le')],
  ['a.MD', 'Café\nnext\n'],
])('reads %s as an editor saved it, and replaces that very file', (file, content) => {
  put(paths.project, file, content);
  expect(project.read('a')).toBe('Café\nnext\n');
  project.write('a', 'new');
  expect(readdirSync(paths.project)).toEqual([file]);
});

it('holds 200 notes in a scope, and says so of a folder with more', () => {
  for (let at = 0; at < 200; at++) put(paths.project, `n${at}.md`, 'text');
  expect(() => project.write('more', 'text')).toThrow('200 project notes already');
  project.write('n0', 'replaced');
  put(paths.project, 'z.md', 'last');
  expect(notebook.list().slice(200)).toMatchObject([{ name: null, problem: expect.stringContaining('more notes') }]);
  expect(project.read('z')).toBe('last');
});

it('does nothing for an agent of another user that this user could not', () => {
  chmodSync(root, 0o755);
  project.write('open', 'text');
  chmodSync(put(paths.project, 'closed.md', 'decoy'), 0o600);
  const theirs = new Notebook(paths, { owner: { uid: 54_321, gid: 54_321 }, check() {} }).folders.project;
  expect(theirs.read('open')).toBe('text');
  for (const act of [() => theirs.read('closed'), () => theirs.write('open', 'new'), () => theirs.remove('open')])
    expect(act).toThrow('has no permission');
});
