import { execFileSync } from 'node:child_process';

const ENV = {
  PATH: '/usr/bin:/bin',
  GIT_CONFIG_GLOBAL: '/dev/null',
  ...{ GIT_AUTHOR_NAME: 'Test', GIT_AUTHOR_EMAIL: 'test@example.test' },
  ...{ GIT_COMMITTER_NAME: 'Test', GIT_COMMITTER_EMAIL: 'test@example.test' },
};

/** Runs a script in a folder, with a git that has an author and no other settings. Returns its output. */
export function bash(cwd, script, input = undefined) {
  return execFileSync('bash', ['-ec', script], { cwd, env: ENV, input, encoding: 'utf8', stdio: 'pipe' });
}

/** A script that makes a repository with one commit. */
export const COMMITTED = `git init -q -b main; seq 1 20 >a.txt; mkdir src; echo old >src/b.txt; echo 'build/' >.gitignore
git add -A; git commit -qm first`;

/** The name, type, mode and bytes of every file under a folder. */
export const contentsOf = (folder, but = '.git') =>
  bash(
    folder,
    `find . -name '${but}' -prune -o ! -type d -printf '%p %y %m %l\\n' -type f -exec sha1sum {} ';' | sort`,
  );
