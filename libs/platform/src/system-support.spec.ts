import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { whyNoTerminals } from './system-support.js';

it('refuses musl until node-pty has been built there, and says where to build it', () => {
  expect(whyNoTerminals('musl')).toMatch(/musl.*node-gyp rebuild. in \/.*node-pty\.$/);
  expect([whyNoTerminals('glibc'), whyNoTerminals(null)]).toEqual([undefined, undefined]);

  const folder = mkdtempSync(join(tmpdir(), 'belay-pty-'));
  try {
    mkdirSync(join(folder, 'build/Release'), { recursive: true });
    writeFileSync(join(folder, 'build/Release/pty.node'), '');
    expect(whyNoTerminals('musl', folder)).toBeUndefined();
  } finally {
    rmSync(folder, { recursive: true });
  }
});
