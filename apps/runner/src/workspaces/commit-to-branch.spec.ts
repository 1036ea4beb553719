import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commitToBranch } from './commit-to-branch.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-test-')));
afterAll(() => rmSync(root, { recursive: true }));

/** A repository with one commit, and a worktree in which `script` has run. */
function worked(script) {
  const folder = mkdtempSync(join(root, 'case-'));
  const [checkout, tree, ran] = ['checkout', 'tree', 'ran'].map((name) => join(folder, name));
  const who = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((as) => ['NAME', 'EMAIL'].map((part) => [`GIT_${as}_${part}`, 'test'])),
  );
  const env = { PATH: process.env.PATH, HOME: folder, RAN: ran, ...who };
  const sh = (cwd, text) => execFileSync('sh', ['-ec', text], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  mkdirSync(checkout);
  const base = sh(
    checkout,
    `git init -q -b main; mkdir folder; echo ignored > .gitignore; for f in kept edited gone folder/in; do echo 1 > $f; done
     git add -A; git commit -qm Begin; git worktree add -q --detach ../tree; git rev-parse HEAD`,
  );
  sh(tree, script);
  const commit = (...names) => commitToBranch({ checkout, tree, base, names, message: 'Result' });
  return { commit, ran, inCheckout: (text) => sh(checkout, text), inTree: (text) => sh(tree, text) };
}

it("commits every kind of change on top of the tasks' own commits, and leaves the worktree as it was", async () => {
  const { commit, inCheckout, inTree } = worked(String.raw`
    echo own > own; git add own; git commit -qm Own
    echo 2 > edited; rm gone; echo x > ignored; echo s > staged; git add staged; echo later >> staged
    rm -r folder; ln -s kept folder; printf '\0' > binary; echo n > "$(printf 'a\tb\351')"`);
  const state = () => inTree('git rev-parse HEAD; git status --porcelain');
  const before = state();
  const branch = await commit('result');

  expect(branch).toMatchObject({ name: 'result', files: 8, added: 6, removed: 3 });
  expect(branch.changes).toContainEqual({ path: 'binary', added: null, removed: null });
  expect(inCheckout('git log --format="%an %s" result')).toBe('Belay Result\ntest Own\ntest Begin');
  expect([state(), inCheckout('git status --porcelain --branch')]).toEqual([before, '## main']);
  expect(inCheckout('git rev-parse result^{tree}')).toBe(inTree('git add -A; git write-tree'));
});

it('makes no branch if nothing has changed, and no commit if the tasks have committed all', async () => {
  expect(await worked('echo x > ignored').commit('result')).toBeNull();
  const { commit, inTree } = worked('echo 2 > edited; git commit -qam Own');
  expect((await commit('result')).commit).toBe(inTree('git rev-parse HEAD'));
});

it('moves no branch that exists', async () => {
  const { commit, inCheckout } = worked('echo 2 > edited; git branch belay');
  expect((await commit('main', 'belay/x', 'belay-x')).name).toBe('belay-x');
  expect(inCheckout('git log --format=%s main')).toBe('Begin');
});

it('makes one branch, however often it is asked', async () => {
  const { commit } = worked('echo 2 > edited');
  const first = await commit('result', 'other');
  expect(await commit('result', 'other')).toEqual(first);
});

it('runs no program that the worktree, its repository or a nested one names', async () => {
  const { commit, ran, inTree } = worked(String.raw`
    printf '#!/bin/sh\necho "$0 $1" >> %s\ncat' "$RAN" > ../spy; chmod +x ../spy; spy=$(realpath ../spy)
    git init -q nested; (cd nested; echo 1 > f; git add f; git commit -qm Nested); git add nested 2> /dev/null
    plant() {
      for key in filter.$1.clean filter.$1.smudge diff.$1.textconv diff.$1.command diff.external core.fsmonitor gpg.program; do git config $key "$spy"; done
      git config commit.gpgSign true; echo "* filter=$1 diff=$1" > .gitattributes; hooks=$(git rev-parse --git-path hooks)
      for hook in pre-commit post-commit reference-transaction post-index-change; do cp "$spy" "$hooks/$hook"; done
    }
    echo 2 > edited; echo 2 > nested/f; plant outer; cd nested; plant inner`);
  expect((await commit('result')).changes.map(({ path }) => path)).toEqual(['.gitattributes', 'edited', 'nested']);
  expect(existsSync(ran)).toBe(false);
  inTree('git add -A < /dev/null');
  expect(existsSync(ran)).toBe(true);
});

it('refuses a worktree that a task has made into another repository', async () => {
  await expect(worked('rm .git; git init -q').commit('result')).rejects.toThrow('belongs to another repository');
});
