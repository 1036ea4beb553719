import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Mounts } from './mounts.js';
import { readOwnFile } from './own-file.js';
import { explainFailure } from './probe.js';

it.each([
  [{ '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' }, /AppArmor.*bwrap-userns-restrict/],
  [{ '/proc/sys/user/max_user_namespaces': '0' }, /sysctl user\.max_user_namespaces/],
  [
    { '/.dockerenv': '', '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' },
    /--security-opt seccomp=unconfined/,
  ],
  [{}, /unprivileged user namespaces/],
])('a failure on a machine with %j is explained by its fix', (files, fix) => {
  const message = explainFailure('bwrap: refused', (path) => files[path]);
  expect(message).toMatch(fix);
  expect(message).toContain('bwrap: refused');
});

it('the runner reads a file that an agent names only within its private home', () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-home-')));
  const home = join(root, 'private');
  mkdirSync(home);
  writeFileSync(join(home, 'talk'), 'own');
  writeFileSync(join(root, 'secret'), 'decoy');
  symlinkSync(root, join(home, 'link'));
  const mounts = new Mounts();
  mounts.add('/home/ada', 'private', 'home', home);
  const read = (path) => readOwnFile(mounts, path, (own) => readFileSync(own, 'utf8'));
  try {
    expect(read('/home/ada/talk')).toBe('own');
    for (const path of [join(root, 'secret'), '/home/ada/link/secret', '/home/ada/../secret'])
      expect(() => read(path)).toThrow('not in the agent');
  } finally {
    rmSync(root, { recursive: true });
  }
});
