import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { ROOT, say } from './set-up.js';

const PREFIX = join(ROOT, '.cache/ntfy');
const INSTALLERS = ['micromamba', 'mamba', 'conda'];

/** The path of an ntfy server: NTFY, one on PATH, or conda-forge's, which is installed into the cache. */
export function provideNtfy() {
  const found = findNtfy();
  if (found) return found;
  const installer = INSTALLERS.flatMap(onPath).find((path) => existsSync(path));
  if (installer) {
    say('installing ntfy from conda-forge');
    const args = ['create', '--yes', '--quiet', '--prefix', PREFIX, '--override-channels', '-c', 'conda-forge', 'ntfy'];
    spawnSync(installer, args, { stdio: ['ignore', 2, 2] });
  }
  const installed = findNtfy();
  if (!installed) say('the tests with a real ntfy server are skipped. Install micromamba, or name an ntfy in NTFY.');
  return installed;
}

export function findNtfy() {
  if (process.env.NTFY) return resolve(process.env.INIT_CWD ?? '', process.env.NTFY);
  return [...onPath('ntfy'), join(PREFIX, 'bin/ntfy')].find(canServe);
}

function onPath(name) {
  return (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, name));
}

/** Another program has the same name, and some builds of this one are only a client. */
function canServe(program) {
  return (
    existsSync(program) && /--listen-http/.test(spawnSync(program, ['serve', '--help'], { encoding: 'utf8' }).stdout)
  );
}
