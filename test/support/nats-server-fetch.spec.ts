import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { fetchRelease, provideNatsServer, RELEASE_NAME } from '../../scripts/nats-server.js';

const named = process.env.NATS_SERVER ?? '';
let folder;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'belay-fetch-'));
  jest.spyOn(console, 'error').mockImplementation(() => undefined);
});

afterEach(() => {
  process.env.NATS_SERVER = named;
  rmSync(folder, { recursive: true });
});

function fakeServer(version) {
  mkdirSync(join(folder, RELEASE_NAME), { recursive: true });
  const file = join(folder, RELEASE_NAME, 'nats-server');
  writeFileSync(file, `#!/bin/sh\necho nats-server: v${version}\n`, { mode: 0o755 });
  return file;
}

async function fetchFromMock(sumOf) {
  fakeServer('2.10.27');
  const archive = execFileSync('tar', ['-cz', RELEASE_NAME], { cwd: folder });
  rmSync(join(folder, RELEASE_NAME), { recursive: true });
  const sums = `${sumOf(archive)}  ${RELEASE_NAME}.tar.gz\n`;
  const server = createServer(({ url }, response) => response.end(url.endsWith('SHA256SUMS') ? sums : archive));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await fetchRelease(folder, `http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

it.each(['2.10.23', '2.11.0', '10.0.0'])('takes version %s from NATS_SERVER', async (version) => {
  process.env.NATS_SERVER = fakeServer(version);
  expect(await provideNatsServer()).toBe(process.env.NATS_SERVER);
});

it.each(['2.9.25', '2.10.22', '2.10.3'])('refuses version %s in NATS_SERVER', async (version) => {
  process.env.NATS_SERVER = fakeServer(version);
  await expect(provideNatsServer()).rejects.toThrow(/2\.10\.23 or newer. Correct or unset it/);
});

it('unpacks a release that matches its checksum', async () => {
  const binary = await fetchFromMock((archive) => createHash('sha256').update(archive).digest('hex'));
  expect(readFileSync(binary, 'utf8')).toContain('v2.10.27');
});

it('keeps nothing of a release that does not', async () => {
  await expect(fetchFromMock(() => '0'.repeat(64))).rejects.toThrow(/does not match/);
  expect(readdirSync(folder)).toEqual([]);
});
