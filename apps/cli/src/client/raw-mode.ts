import { spawnSync } from 'node:child_process';

/** Switches our terminal to passing every byte on as it is, in both directions, or back to how it was found. */
export function setRawMode(isRaw: boolean): void {
  process.stdin.setRawMode(isRaw);
  // Node's raw mode still adds a carriage return to each line feed, with which full-screen programs move straight down.
  if (isRaw) spawnSync('stty', ['-onlcr'], { stdio: ['inherit', 'ignore', 'ignore'] });
}
