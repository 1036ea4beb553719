import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installFromDebian, onPath } from './debian.js';
import { ROOT } from './set-up.js';

/** It has no windows to make, so a page costs it a third of what it costs the whole browser. */
const SHELL = 'chromium-headless-shell';
const NAMES = [SHELL, 'chromium', 'chromium-browser', 'google-chrome'];

/** The path of a Chromium: CHROMIUM, else Debian's headless one when run as root, else one on PATH, else Playwright's own. */
export async function provideChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  if (!onPath([SHELL])) installFromDebian(SHELL);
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
