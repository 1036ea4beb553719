// Adds test/fixtures/releases/VERSION: what a build offers and stores, which every later build is tested against.
// Usage: node scripts/capture-release.js [BUILT_CHECKOUT]
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { runJest } from './run-jest.js';
import { main, ROOT } from './set-up.js';

await main(async () => {
  const program = resolve(process.argv[2] ?? ROOT, 'dist/bin/belay.js');
  if (!existsSync(program)) throw new Error(`${program} is missing. Run "npm run build" in that checkout first.`);
  const env = { ...process.env, RELEASED_PROGRAM: program };
  process.exitCode = await runJest(['--testRegex', 'test/release/capture\\.ts$'], env);
});
