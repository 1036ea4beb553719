import { chromium } from 'playwright-core';
import { provideChromium } from '../../scripts/chromium.js';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

export async function launchBrowser() {
  return chromium.launch({ executablePath: await provideChromium(), args: QUIET });
}
