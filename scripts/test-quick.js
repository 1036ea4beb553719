// Runs the specs under apps/ and libs/ that start no other process and load no fixture. It needs no build.
// A spec is left to `npm test` if it imports node:child_process, or a helper in test/support that imports a Node module.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJest } from './run-jest.js';
import { installDependencies, main, ROOT, say, sourceTree } from './set-up.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function isQuick(spec) {
  const text = read(spec);
  const helpers = [...text.matchAll(/from '[./]+(test\/support\/.+)\.js'/g)].map(([, helper]) => read(`${helper}.ts`));
  return !text.includes("from 'node:child_process'") && !helpers.some((helper) => helper.includes("from 'node:"));
}

await main(async () => {
  installDependencies();
  const slow = sourceTree().filter((path) => path.endsWith('.spec.ts') && !isQuick(path));
  say(`leaving test/ and ${slow.length} slower specs to "npm test"`);
  const ignored = ['test/', ...slow].map((path) => `--testPathIgnorePatterns=<rootDir>/${path}`);
  // These tests only compute, so more workers than cores would slow them down.
  process.exitCode = await runJest([...process.argv.slice(2), '--maxWorkers=100%', ...ignored]);
});
