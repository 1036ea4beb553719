import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, say } from './set-up.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The path of a Chromium: from CHROMIUM or PATH, else Debian's when run as root, else Playwright's own build. */
export async function provideChromium() {
  const found = process.env.CHROMIUM || onPath();
  if (found) return found;
  if (process.getuid?.() === 0 && existsSync('/etc/debian_version')) {
    say("installing Debian's Chromium");
    run('sh', ['-c', 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium']);
    if (onPath()) return onPath();
  }
  process.env.PLAYWRIGHT_BROWSERS_PATH = join(ROOT, '.cache/browsers');
  const fetched = (await import('playwright-core')).chromium.executablePath();
  if (!existsSync(fetched))
    run(process.execPath, [join(ROOT, 'node_modules/playwright-core/cli.js'), 'install', '--no-shell', 'chromium']);
  if (existsSync(fetched)) return fetched;
  throw new Error('The tests need Chromium, which could not be fetched. Install it, or name one in CHROMIUM.');
}

function onPath() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

function run(program, args) {
  spawnSync(program, args, { stdio: ['ignore', 2, 2] });
}
