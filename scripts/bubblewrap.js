import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, say } from './set-up.js';

const CACHE = join(ROOT, '.cache/bubblewrap');

/** The path of `bwrap`: from PATH, else Debian's package, which is installed as root and otherwise only unpacked. */
export function provideBubblewrap() {
  if (!found() && existsSync('/etc/debian_version')) {
    say("installing Debian's bubblewrap");
    mkdirSync(CACHE, { recursive: true });
    const script =
      process.getuid() === 0
        ? 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap'
        : 'apt-get download -qq bubblewrap && dpkg-deb --extract bubblewrap_*.deb .';
    spawnSync('sh', ['-c', script], { cwd: CACHE, stdio: ['ignore', 2, 2] });
  }
  if (found()) return found();
  throw new Error('The tests need bubblewrap, which could not be fetched. Install it with your package manager.');
}

function found() {
  const folders = [...(process.env.PATH ?? '').split(':'), join(CACHE, 'usr/bin')];
  return folders.map((folder) => join(folder, 'bwrap')).find((path) => existsSync(path));
}
