import { chromium } from 'playwright-core';
import { provideChromium } from '../../scripts/chromium.js';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

/** Draws a finger across the page, from one point to another. */
export async function swipe(page, from, to) {
  const finger = await page.context().newCDPSession(page);
  const touch = (type, part) => {
    const point = { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
    return finger.send('Input.dispatchTouchEvent', { type, touchPoints: part === undefined ? [] : [point] });
  };
  await touch('touchStart', 0);
  for (const part of [0.25, 0.5, 0.75, 1]) await touch('touchMove', part);
  await touch('touchEnd');
}

/** The text of the terminal rows that a person can see: those that neither the window nor any box around them hides. */
export function rowsInSight(page) {
  return page.locator('.xterm-rows > div').evaluateAll((rows) =>
    rows.flatMap((row) => {
      const { top, bottom } = row.getBoundingClientRect();
      const front = row.ownerDocument.elementFromPoint(100, (top + bottom) / 2);
      return front?.closest('.xterm') === row.closest('.xterm') && row.textContent.trim() ? row.textContent.trim() : [];
    }),
  );
}

export async function launchBrowser() {
  return chromium.launch({ executablePath: await provideChromium(), args: QUIET });
}
