import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { patchFile } from '#archive/local-files';
import { Redactor } from '#domain/redaction/redactor';
import { DataFolder } from '#platform/data-folder';
import { Notes } from '#platform/notes';
import { systemClock } from '#platform/system';
import { until } from '../../../../test/support/belay.js';
import { bash, COMMITTED, contentsOf } from '../../../../test/support/repository.js';
import { GitTrees } from './git-trees.js';
import { RunSnapshots } from './run-snapshots.js';

let root, top, data, trees;
const log = { debug() {}, warn() {} };

beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-snapshots-')));
  mkdirSync((top = join(root, 'project')));
  data = new DataFolder(join(root, 'data'), {});
  trees = new GitTrees(data, 'main', {}, log);
});
afterEach(() => rmSync(root, { recursive: true, force: true }));

/** Starts a process that does nothing by itself. `script` runs the moment that it may start. */
async function launch({ script = ':', cwd = top, runId = 'run00001', on = trees, env = {} } = {}) {
  const facts = [];
  const sessions = [[], ['known-hush-value']].map((known) => ({ secrets: { redactor: new Redactor(known) } }));
  const snapshots = new RunSnapshots(
    { id: runId, sessions, notes: Notes.NONE, report: (fact) => facts.push(fact) },
    on,
    systemClock,
  );
  let listener, exited;
  const hasExited = new Promise((resolve) => (exited = resolve));
  const spawn = async (_, given) => {
    await (listener = given).mayStart;
    bash(cwd, script);
    return { stop: async () => true };
  };
  const visitor = { agentId: 'agent', process: 1 };
  await snapshots.around(spawn, visitor)({ cwd, env }, { exited, turnEnded() {} });
  return {
    listener,
    async end() {
      listener.exited({});
      await hasExited;
      snapshots.close();
      await on.close();
      const last = facts.at(-1)?.snapshot;
      const { files = [] } = last?.patch ? JSON.parse(readFileSync(patchFile(data, runId, last.patch.sha256))) : {};
      const patch = Buffer.concat(files.map((file) => Buffer.from(file.patch, file.encoding)));
      return { facts, last, files, patch, summary: Object.fromEntries(files.map(summaryOf)) };
    },
  };
}

const summaryOf = ({ path, added, removed, leftOut }) => [path, leftOut ?? `+${added} -${removed}`];

async function changes(before, script, options = {}) {
  bash(top, before);
  return (await launch({ script, ...options })).end();
}

const EDITS = String.raw`sed -i s/^7$/seven/ a.txt; echo new >new.txt; chmod +x src/b.txt; mkdir -p build; : >empty`;

it.each([
  ['a clean tree', COMMITTED, EDITS],
  ['a dirty tree', `${COMMITTED}; echo mine >>a.txt; git add a.txt; echo more >>a.txt; echo mine >mine`, EDITS],
  ['no commit', 'git init -q; seq 1 20 >a.txt; mkdir src; echo old >src/b.txt', EDITS],
  ['SHA-256', COMMITTED.replace('init', 'init --object-format=sha256'), EDITS],
  ['a split index', `${COMMITTED}; git update-index --split-index`, EDITS],
  ['a commit and another branch', COMMITTED, `git switch -qc other; ${EDITS}; git add -A; git commit -qm x; git gc -q`],
  ['a folder that becomes a link', COMMITTED, 'mv src lib; ln -s lib src'],
  ['a file that becomes a folder', COMMITTED, 'rm a.txt; mkdir a.txt; echo x >a.txt/x'],
  ['a stash', `${COMMITTED}; echo mine >>a.txt; echo mine >mine`, 'git stash -qu'],
  [
    'a conflict',
    `${COMMITTED}; git switch -qc b; echo b >a.txt; git commit -qam b; git switch -q main; echo c >a.txt; git commit -qam c; git merge b || :`,
    'echo d >a.txt',
  ],
  [
    'odd names and bytes',
    COMMITTED,
    String.raw`for n in 'a b' 'ü"' $'x\ny' $'\xff' -- ':(glob)*' 'diff --git '; do echo x >"./$n"; done
    printf 'caf\xe9\r\n@@ -1 +1 @@\ndiff --git a b\nx\rdiff --git \nno end' >latin.txt`,
  ],
  [
    'renames, links and files that become folders',
    COMMITTED,
    'mv a.txt moved.txt; echo 21 >>moved.txt; rm -r src; echo file >src; rm .gitignore; ln -s /etc/passwd .gitignore; echo z >z',
  ],
])('gives a patch that git applies, with %s', async (_, before, script) => {
  bash(top, `${before}; cp -a . ../copy; rm -rf ../copy/.git`);
  const { patch, facts } = await (await launch({ script })).end();
  expect(facts.map(({ snapshot }) => snapshot?.moment)).toEqual(['start', 'end']);
  bash(join(root, 'copy'), 'git apply --whitespace=nowarn', patch);
  expect(contentsOf(join(root, 'copy'))).toBe(contentsOf(top));
});

it("hashes the tree as git would, leaves the user's git folder as it was, and keeps no copy of a file", async () => {
  bash(top, `${COMMITTED}; echo mine >>a.txt; git stash -q; echo staged >>a.txt; git add a.txt`);
  const before = contentsOf(join(top, '.git'), '');
  const { last, summary } = await (await launch({ script: `${EDITS}; echo ignored >build/out` })).end();
  expect(summary).toEqual({ 'a.txt': '+1 -1', empty: '+0 -0', 'new.txt': '+1 -0', 'src/b.txt': '+0 -0' });
  expect(last.changed).toEqual({ count: 4, paths: Object.keys(summary) });
  expect(contentsOf(join(top, '.git'), '')).toBe(before);
  expect(last.tree).toBe(bash(top, 'git add -A; git write-tree').trim());
  expect(readdirSync(join(data.runnerFolder, 'snapshots/main'))).toEqual([]);
});

it('runs nothing that the repository or a submodule names', async () => {
  const arm = `for key in core.fsmonitor filter.f.clean diff.d.textconv diff.d.command diff.external; do git config $key 'touch ${root}/ran; cat'; done
    hooks=$(git rev-parse --git-path hooks); printf '#!/bin/sh\\ntouch ${root}/ran' >$hooks/post-index-change; chmod +x $hooks/*
    printf '*.txt diff=d\\nb.txt filter=f\\n' >.gitattributes`;
  const { summary } = await changes(
    `${COMMITTED}; git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ${root}/lib lib; (cd lib; ${arm}); ${arm}`,
    'for top in . lib; do echo x >>$top/a.txt; echo new >$top/src/b.txt; done',
  );
  expect(summary).toEqual({
    'a.txt': '+1 -0',
    'src/b.txt': 'filtered',
    'lib/a.txt': '+1 -0',
    'lib/src/b.txt': 'filtered',
  });
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

it('follows a submodule through its commits, and only names a new repository', async () => {
  const { summary, patch } = await changes(
    `${COMMITTED}; git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ${root}/lib lib; cp -a . ../copy`,
    'git clone -q ../lib other; cd lib; echo x >>a.txt; git commit -qam x; echo y >y',
  );
  expect(summary).toEqual({ 'lib/a.txt': '+1 -0', 'lib/y': '+1 -0', 'other/': 'repository' });
  bash(join(root, 'copy'), 'git apply', patch);
  expect(contentsOf(join(root, 'copy/lib'))).toBe(contentsOf(join(top, 'lib')));
});

it('takes the whole tree from a sub-folder of a linked worktree, by its own ignore rules and line ends', async () => {
  const { last, summary } = await changes(
    `${COMMITTED}; git config core.autocrlf true; git worktree add -q ../linked; echo '*.log' >>.git/info/exclude
    echo '*.tmp' >../ignore; git config core.excludesFile ${root}/ignore`,
    String.raw`printf 'x\r\n' >>../a.txt; touch b.txt x.log x.tmp`,
    { cwd: join(root, 'linked/src') },
  );
  expect([last.root, summary]).toEqual([join(root, 'linked'), { 'a.txt': '+1 -0' }]);
});

it('names what it leaves out, and is silent about what is large and unchanged', async () => {
  const { summary, patch } = await changes(
    `${COMMITTED}; truncate -s 1G still shrinks; mkdir kept; cd kept; seq 5001 | xargs touch`,
    `truncate -s 2G huge; echo x >shrinks; head -c 99 /dev/zero >zeros; seq 200000 >long; echo A=hunter2 >.env; echo x >>a.txt
    mkdir -p src/modules; echo y >src/y; cd src/modules; seq 5001 | xargs touch`,
  );
  expect(summary).toEqual({
    ...{ '.env': 'secret', huge: 'large_file', shrinks: 'large_file', zeros: 'binary', long: 'large_change' },
    ...{ 'src/modules/': 'large_folder', 'a.txt': '+1 -0', 'src/y': '+1 -0' },
  });
  expect(patch.toString().match(/^diff/gm)).toHaveLength(2);
});

it("leaves out Belay's data folder, and redacts what any agent of the run knows", async () => {
  data = new DataFolder(join(top, 'data'), {});
  trees = new GitTrees(data, 'main', {}, log);
  const { files, last } = await changes(COMMITTED, 'echo owner >data/token; echo known-hush-value >known-hush-value');
  expect(files).toMatchObject([{ path: '[REDACTED]', redacted: true }]);
  expect(JSON.stringify([files, last])).not.toContain('hush');
});

it('takes one after each turn, and has no patch for a change that was undone', async () => {
  bash(top, COMMITTED);
  const agent = await launch({ script: 'echo x >x' });
  agent.listener.turnEnded();
  await until('the patch', () => existsSync(data.patchesFolder));
  bash(top, 'rm x');
  const [start, turn, end] = (await agent.end()).facts.map(({ snapshot }) => snapshot);
  expect([start, turn, end]).toMatchObject([
    { isBase: true, patch: null },
    { isBase: false, moment: 'turn', patch: { files: 1 } },
    { isBase: false, patch: null, tree: start.tree },
  ]);
});

it('names the agents that were in the tree meanwhile, under any runner, and none that left before', async () => {
  await changes(COMMITTED, ':', { runId: 'earlier0' });
  const agent = await launch();
  const other = await (await launch({ runId: 'meantime', on: new GitTrees(data, 'job-1', {}, log) })).end();
  expect(other.last.sharedWith).toEqual([{ runId: 'run00001', agentId: 'agent' }]);
  expect((await agent.end()).last.sharedWith).toEqual([{ runId: 'meantime', agentId: 'agent' }]);
});

it('says why one failed, starts the process all the same, and begins at the next that works', async () => {
  const { facts } = await changes(`${COMMITTED}; echo broken >.git/index`, 'rm .git/index');
  expect(facts).toMatchObject([
    { type: 'SnapshotFailed', moment: 'start', message: expect.stringContaining('index') },
    { snapshot: { moment: 'end', isBase: true } },
  ]);
});

it('takes none outside a repository', async () => {
  expect((await changes(':', 'touch x')).facts).toEqual([]);
});

it('leaves alone a repository at the home folder, unless the program runs right there', async () => {
  const env = { HOME: top };
  expect((await changes(COMMITTED, 'echo new >new.txt', { cwd: join(top, 'src'), env })).facts).toEqual([]);
  expect((await changes(':', 'echo more >more.txt', { env })).summary).toEqual({ 'more.txt': '+1 -0' });
});
