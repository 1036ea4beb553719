import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { useInstallation } from '../support/belay.js';

describe('a mistake names its cause and its fix', () => {
  const user = useInstallation();

  it('for a bad config, before anything is started', async () => {
    const config = user.config('policies:\n  rulez: []\n');
    for (const args of [['up'], ['run', '--detach', 'true']]) {
      const { code, stderr } = await user.belay([...args, ...config]);
      expect(code).toBe(2);
      expect(stderr).toMatch(/config-1\.yaml.*2.*rulez.*rules/s);
    }
    expect(existsSync(join(user.data, 'journal.sqlite'))).toBe(false);
  });

  it('for a missing program', async () => {
    const { code, stderr } = await user.belay(['run', '--', 'no-such-program']);
    expect(code).toBe(1);
    expect(stderr).toMatch(/"no-such-program" was not found.*Install it/);
  });

  it('for a port that is taken', async () => {
    const other = createServer().listen(0, '127.0.0.1');
    await once(other, 'listening');
    const { port } = other.address();
    const { code, stderr } = await user.belay(['up', '--port', `${port}`]);
    other.close();
    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`Port ${port} is already in use.*--port`));
  });

  it('for a data folder that is in use, or is no folder', async () => {
    const { url } = await user.up();
    expect((await user.belay(['up', '--port', '0'])).stderr).toMatch(
      new RegExp(`in use by the server at ${url}.*--data`),
    );
    user.write('a-file');
    expect((await user.belay(['up', '--data', 'a-file'])).stderr).toMatch(/a-file cannot be used.*--data/);
  });

  it('for --split with no NATS server to run', async () => {
    const { stderr } = await user.belay(['up', '--split', '--port', '0'], {
      env: { ...user.env, NATS_SERVER: '/no/such/server' },
    });
    expect(stderr).toMatch(/\/no\/such\/server.*NATS_SERVER/);
  });

  it('for text that looks like an option, without quoting it', async () => {
    const { code, stdout, stderr } = await user.json('answer', 'id', '--hunter2');
    expect(code).toBe(2);
    expect(stdout + stderr).toMatch(/^(?!.*hunter2).*after "--"/s);
  });

  it.each([
    [['alow']],
    [['allow']],
    [['up', '--port', '70000']],
    [['run', '--prompt-timeout', 'soon', '--', 'true']],
    [['run', '--adapter', 'x', 'true']],
  ])('for the bad usage %j', async (args) => {
    expect(await user.belay(['--json', ...args])).toMatchObject({ code: 2, error: 'usage' });
  });
});

describe('the gateway', () => {
  const user = useInstallation({ shared: true });
  beforeAll(() => user.up());

  const bearer = () => ({ authorization: `Bearer ${user.server.token}` });
  const statusOf = async (path, headers) => {
    const [response] = await once(request(new URL(path, user.server.url), { headers }).end(), 'response');
    return response.resume().statusCode;
  };
  const handshake = (headers) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${user.server.url}/api/ws`, { headers });
      socket.on('unexpected-response', (_, response) => resolve(response.resume().statusCode));
      socket.on('open', () => resolve(socket.close() ?? 101));
    });

  it('answers its health to anyone, and all else only to the token', async () => {
    expect(await statusOf('/api/health', {})).toBe(200);
    expect(await statusOf('/api/prompts', {})).toBe(401);
    expect(await statusOf('/api/prompts', { authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusOf('/api/prompts', bearer())).toBe(200);
    expect([await handshake({}), await handshake(bearer())]).toEqual([401, 101]);
  });

  it.each([
    { origin: 'http://other.test' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { host: 'other.test' },
  ])('refuses %j even with the token, and a socket before its upgrade', async (headers) => {
    expect(await statusOf('/api/prompts', { ...bearer(), ...headers })).toBe(403);
    expect(await handshake({ ...bearer(), ...headers })).toBe(403);
  });

  it('is reached by --url with BELAY_TOKEN', async () => {
    const elsewhere = ['--data', join(user.root, 'elsewhere'), '--url', user.server.url, '--json'];
    expect((await user.belay(['runs', ...elsewhere])).error).toBe('unauthorized');
    expect(
      (await user.belay(['runs', ...elsewhere], { env: { ...user.env, BELAY_TOKEN: user.server.token } })).code,
    ).toBe(0);
  });

  it('is not blamed for a token that was pasted with something else', async () => {
    const env = { ...user.env, BELAY_TOKEN: `“${user.server.token}”` };
    const { code, stderr } = await user.belay(['end', 'last', '--url', user.server.url], { env });
    expect([code, stderr]).toEqual([2, expect.stringContaining('BELAY_TOKEN')]);
  });

  it('refuses a malformed request by its field, without quoting it', async () => {
    expect((await user.api('/api/runs', { cwd: 'relative', env: {} })).error.message).toContain(
      'cwd must be an absolute path',
    );
    const response = await fetch(`${user.server.url}/api/prompts/x/answer`, {
      method: 'POST',
      headers: bearer(),
      body: '{"text": hunter2',
    });
    expect(response.status).toBe(400);
    expect(await response.text()).not.toContain('hunter2');
  });

  it('refuses a request over the size limit, and a config with too many agents', async () => {
    expect((await user.api('/api/prompts/x/answer', { text: 'x'.repeat(600_000) })).error.code).toBe(
      'request_too_large',
    );
    const agents = Array.from({ length: 513 }, (_, index) => ({ id: `a${index}`, command: ['true'] }));
    const config = { path: '/many.yaml', text: JSON.stringify({ agents }) };
    expect((await user.api('/api/runs', { cwd: '/', env: {}, config })).error.message).toContain('512');
  });

  it('serves client commands that never load Nest or pino', async () => {
    const hook = join(user.root, 'no-nest.cjs');
    writeFileSync(
      hook,
      `const [fs, read] = [require('fs'), require('fs').readFileSync];
      fs.readFileSync = (path, ...more) => /\\/(nest|pino)-[^/]*cjs$/.test(path) ? refuse(path) : read(path, ...more);
      const refuse = (path) => (console.error(path), process.exit(9));`,
    );
    const env = { ...user.env, NODE_OPTIONS: `--require=${hook}` };
    for (const args of [
      ['run', '--', 'true'],
      ['prompts'],
      ['runs'],
      ['status', 'last'],
      ['events', 'last'],
      ['--help'],
    ]) {
      expect([args, (await user.belay(args, { env })).code]).toEqual([args, 0]);
    }
    expect((await user.belay(['up', '--port', '0', '--data', 'other'], { env })).stderr).toMatch(/\/(nest|pino)-/);
  });
});
