import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runAbandonedChecks } from './exit-check.js';

const STORED = new URL('../../../../test/fixtures/exit-checks/1.json', import.meta.url);

it('makes the check that a killed runner left in format 1', async () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'belay-exit-check-')));
  const [project, launches] = [join(home, 'project'), join(home, 'launches')];
  try {
    for (const folder of [project, join(launches, 'left')]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(launches, 'left/exit-check.json'), readFileSync(STORED, 'utf8').replaceAll('/home/agent', home));
    for (const name of ['.mcp.json', 'notes.txt']) writeFileSync(join(project, name), '');

    expect(await runAbandonedChecks(launches)).toEqual([
      { roots: [project], warnings: [expect.stringContaining('.mcp.json')] },
    ]);
    expect([readdirSync(project).sort(), readdirSync(launches)]).toEqual([['.mcp.json.untrusted', 'notes.txt'], []]);
  } finally {
    rmSync(home, { recursive: true });
  }
});
