import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROGRAM = fileURLToPath(new URL('fake-claude-program.js', import.meta.url));
let written = 0;

/**
 * The command line of a program named `claude` that runs Belay's hooks and has no model. Each step is a shell command,
 * a list of them to call in parallel, `{ print }`, `{ waitFor: FILE }`, a reply's `{ model, usage }`, the id of a new
 * `{ conversation }`, or `{ say }`, which ends a turn. The hook's denials go to the file `denials`.
 */
export function fakeClaude({ root }, steps) {
  const path = join(root, 'fake', 'claude');
  mkdirSync(join(root, 'fake'), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nexec '${process.execPath}' '${PROGRAM}' "$@"\n`, { mode: 0o755 });
  const file = join(root, 'fake', `steps-${++written}.json`);
  writeFileSync(file, JSON.stringify(steps));
  return [path, '--steps', file];
}

export const RULES = [
  { name: 'checks', match: { commands: ['true'] }, action: 'allow' },
  { name: 'no-removal', match: { commands: ['rm *'] }, action: 'deny' },
  { name: 'careful', match: { commands: ['touch *'] }, action: 'ask' },
];
