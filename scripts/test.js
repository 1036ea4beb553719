import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideBubblewrap } from './bubblewrap.js';
import { provideChromium } from './chromium.js';
import { provideNatsServer } from './nats-server.js';
import { provideNtfy } from './ntfy.js';
import { runJest } from './run-jest.js';
import { installAgents, installAndBuild, main, say } from './set-up.js';
import { provideWhiptail } from './whiptail.js';

function printCounts(file) {
  if (!existsSync(file)) throw new Error('jest ended without results');
  const results = JSON.parse(readFileSync(file, 'utf8'));
  if (results.numPendingTests > 0) say(`${results.numPendingTests} skipped`);
  // A file that fails to load has no tests to count, and must not read as a clean run.
  const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
  console.log(`${results.numPassedTests} passed, ${failed} failed`);
}

await main(async () => {
  installAndBuild();
  const natsServer = await provideNatsServer();
  const chromium = await provideChromium();
  provideWhiptail();
  const bwrap = provideBubblewrap();
  const ntfy = provideNtfy();
  installAgents();

  const folder = mkdtempSync(join(tmpdir(), 'belay-results-'));
  const results = join(folder, 'results.json');
  try {
    const args = ['--json', `--outputFile=${results}`, ...process.argv.slice(2)];
    process.exitCode = await runJest(args, {
      ...process.env,
      NATS_SERVER: natsServer,
      CHROMIUM: chromium,
      BWRAP: bwrap,
      NTFY: ntfy,
    });
    printCounts(results);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
