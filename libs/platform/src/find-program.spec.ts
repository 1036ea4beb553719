import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from './find-program.js';

const cwd = mkdtempSync(join(tmpdir(), 'belay-find-'));
for (const [folder, mode] of Object.entries({ bin: 0o755, plain: 0o644 })) {
  mkdirSync(join(cwd, folder));
  writeFileSync(join(cwd, folder, 'agent'), '', { mode });
}
afterAll(() => rmSync(cwd, { recursive: true }));

it("takes the first executable on the agent's own PATH, relative to its folder", () => {
  expect(findProgram('agent', cwd, { PATH: 'missing:plain:bin' })).toBe(join(cwd, 'bin/agent'));
  expect(findProgram('./bin/agent', cwd, { PATH: '' })).toBe(join(cwd, 'bin/agent'));
});

it("searches the system's folders when there is no PATH", () => {
  expect(findProgram('sh', cwd, {})).toBe('/bin/sh');
});

it.each([
  ['sh', /not found on the agent's PATH. Install it/],
  ['agent', /plain\/agent is not executable. Run "chmod \+x"/],
  ['./agent', /agent was not found. Check its path/],
  ['/no/agent', /agent was not found. Check its path\.$/],
  ['./bin', /is a folder/],
  ['', /No program was named/],
])('names the cause and the fix for "%s"', (program, message) => {
  expect(() => findProgram(program, cwd, { PATH: 'plain' })).toThrow(message);
});

it('names a missing working folder', () => {
  expect(() => findProgram('sh', join(cwd, 'gone'), {})).toThrow(/working folder .*gone does not exist.*Create it/);
});
