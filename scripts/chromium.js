import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installFromDebian, onPath } from './debian.js';
import { ROOT } from './set-up.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The path of a Chromium: from CHROMIUM or PATH, else Debian's when run as root, else Playwright's own build. */
export async function provideChromium() {
  const found = process.env.CHROMIUM || onPath(NAMES);
  if (found) return found;
  installFromDebian('chromium');
  if (onPath(NAMES)) return onPath(NAMES);
  process.env.PLAYWRIGHT_BROWSERS_PATH = join(ROOT, '.cache/browsers');
  const fetched = (await import('playwright-core')).chromium.executablePath();
  if (!existsSync(fetched))
    run(process.execPath, [join(ROOT, 'node_modules/playwright-core/cli.js'), 'install', '--no-shell', 'chromium']);
  if (existsSync(fetched)) return fetched;
  throw new Error('The tests need Chromium, which could not be fetched. Install it, or name one in CHROMIUM.');
}

function run(program, args) {
  spawnSync(program, args, { stdio: ['ignore', 2, 2] });
}
