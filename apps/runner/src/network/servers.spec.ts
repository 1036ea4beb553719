import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelProviders } from '#agents';
import { listening, mockProxy, mockSite } from '../../../../test/support/mock-hosts.js';
import { Forwarder } from './forward.js';
import { hidingInStream } from './hide-in-stream.js';
import { keyEndpoint } from './key-endpoint.js';
import { localPortServer } from './local-port.js';
import { OwnPorts } from './own-ports.js';
import { proxyServer } from './proxy.js';
import { Router } from './router.js';
import { UpstreamProxies } from './upstream.js';

const KEY = 'decoy-0123456789abcdefghij';
const open = [];
const kept = async (starting) => open[open.push(await starting) - 1];
afterEach(() => open.splice(0).forEach((each) => each.close()));

/** `site.test` is loopback, and no other name resolves. */
function routerWith({ ask = async () => ({ allowed: true }), env = {} } = {}) {
  const resolve = async (name) => (name === 'site.test' ? ['127.0.0.1'] : []);
  const ownPorts = { known: () => [], includeLocal: async () => false };
  return new Router({ connections: { ask }, upstream: new UpstreamProxies(env), ownPorts, resolve });
}

async function startProxy(options = {}) {
  const router = routerWith(options);
  return kept(listening(proxyServer((asked) => router.route(asked), await kept(new Forwarder()))));
}

async function send({ port }, path, { body, ...options } = {}) {
  const [response] = await once(
    request({ host: '127.0.0.1', port, path, agent: false, ...options }).end(body),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Writes, ends its own side, and reads to the end. */
const exchange = ({ port }, bytes) => buffer(connect({ port, host: '127.0.0.1', allowHalfOpen: true }).end(bytes));
/** It answers only once its client has ended, with all that it read. */
const lateEcho = () =>
  kept(
    listening(
      createServer({ allowHalfOpen: true }, (socket) => {
        const pieces = [];
        socket.on('data', (piece) => pieces.push(piece)).on('end', () => socket.end(Buffer.concat(pieces)));
      }),
    ),
  );
const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';

describe('the proxy', () => {
  it('tunnels every byte, from those that came with the request to those that follow a half close', async () => {
    const [proxy, echo, payload] = [await startProxy(), await lateEcho(), randomBytes(8_000_000)];
    const asking = Buffer.from(`CONNECT site.test:${echo.port} HTTP/1.1\r\n\r\n`);
    const got = await exchange(proxy, Buffer.concat([asking, payload]));
    expect(got.equals(Buffer.concat([Buffer.from(ESTABLISHED), payload]))).toBe(true);
  });

  it.each(['CONNECT', 'GET'])('keeps a download whole for a slow reader, by %s', async (method) => {
    const payload = randomBytes(24_000_000);
    const site = await kept(mockSite((_, reply) => reply.end(payload)));
    const client = connect((await startProxy()).port, '127.0.0.1');
    const get = (target) => `GET ${target} HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n`;
    client.write(method === 'GET' ? get(site.url) : `CONNECT 127.0.0.1:${site.port} HTTP/1.1\r\n\r\n${get('/')}`);
    const pieces = [];
    for await (const piece of client) if (pieces.push(piece) % 8 === 0) await sleep(3);
    expect(Buffer.concat(pieces).subarray(-payload.length).equals(payload)).toBe(true);
  });

  it('keeps apart two tunnelled downloads whose readers take turns at being slow', async () => {
    const proxy = await startProxy();
    const download = async (pausesEvery) => {
      const payload = randomBytes(16_000_000);
      const site = await kept(listening(createServer((socket) => socket.end(payload))));
      const client = connect(proxy.port, '127.0.0.1');
      client.write(`CONNECT 127.0.0.1:${site.port} HTTP/1.1\r\n\r\n`);
      const pieces = [];
      for await (const piece of client) if (pieces.push(piece) % pausesEvery === 0) await sleep(3);
      return Buffer.concat(pieces).subarray(ESTABLISHED.length).equals(payload);
    };
    expect(await Promise.all([download(5), download(13)])).toEqual([true, true]);
  });

  it('ends a large reply at its length, cuts it if the site does, and sends no body for HEAD', async () => {
    const length = 5_000_000;
    const answer = ({ url, method }, reply) => {
      reply.writeHead(200, { 'content-length': length });
      if (method === 'HEAD') reply.end();
      else if (url === '/cut') reply.write('x'.repeat(length - 1), () => reply.socket.end());
      else reply.end('x'.repeat(length));
    };
    const [proxy, site] = [await startProxy(), await kept(mockSite(answer))];
    for (const method of ['GET', 'HEAD', 'GET'])
      expect((await send(proxy, site.url, { method })).body.length).toBe(method === 'GET' ? length : 0);
    await expect(send(proxy, `${site.url}/cut`)).rejects.toThrow('aborted');
  });

  it('sends a plain request to the host of its URL alone, and without the headers of the hop', async () => {
    const site = await kept(mockSite((_, reply) => reply.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] }).end('made')));
    const headers = {
      host: 'other.test',
      connection: 'x-hop, content-length',
      'content-length': 4,
      'x-hop': '1',
      'x-kept': '1',
      'proxy-authorization': 'Basic eA==',
    };
    const url = `http://site.test:${site.port}/a?b=1`;
    const reply = await send(await startProxy(), url, { method: 'DELETE', headers, body: 'data' });
    expect(reply).toMatchObject({ status: 201, body: 'made', headers: { 'set-cookie': ['a=1', 'b=2'] } });
    const arrived = { host: `site.test:${site.port}`, 'content-length': '4', 'x-kept': '1', connection: 'keep-alive' };
    expect(site.requests).toEqual([{ method: 'DELETE', url: '/a?b=1', body: 'data', headers: arrived }]);
  });

  it('dials nothing that is denied, and says why in a status line that no reason can break', async () => {
    const site = await kept(mockSite());
    const proxy = await startProxy({ ask: async () => ({ allowed: false, message: 'Später.\r\nx-made-up: 1' }) });
    const client = connect(proxy.port, '127.0.0.1');
    client.write(`CONNECT site.test:${site.port} HTTP/1.1\r\n\r\n`);
    expect(await text(client)).toMatch(
      /^HTTP\/1.1 403 Forbidden. Belay: .* not made. Sp\?ter.\?\?x-made-up: 1\r\ncontent-type/,
    );
    expect(await send(proxy, site.url)).toMatchObject({ status: 403, body: expect.stringContaining('Später.') });
    expect(site.sockets.size).toBe(0);
  });

  it.each(['CONNECT', 'GET'])('stops waiting, and dials nothing, when the client of a %s has left', async (method) => {
    const site = await kept(mockSite());
    let answered;
    const gone = new Promise((resolve) => (answered = resolve));
    const ask = async ({ signal }) => {
      client.destroy();
      await once(signal, 'abort');
      setImmediate(answered);
      return { allowed: true };
    };
    const client = connect((await startProxy({ ask })).port, '127.0.0.1');
    client.write(`${method} ${method === 'GET' ? site.url : `127.0.0.1:${site.port}`} HTTP/1.1\r\nhost: a\r\n\r\n`);
    await gone;
    await send(site, '/');
    expect(site.sockets.size).toBe(1);
  });

  it('answers bad requests and dead hosts with their cause, and cuts a reply short if its site does', async () => {
    const proxy = await startProxy();
    const dead = await listening(createServer());
    dead.close();
    expect(await send(proxy, '/')).toMatchObject({ status: 400 });
    expect(await send(proxy, 'ftp://site.test/')).toMatchObject({ status: 400 });
    expect(`${await exchange(proxy, 'CONNECT site.test HTTP/1.1\r\n\r\n')}`).toContain('400 Bad Request');
    for (const host of ['127.0.0.1', 'localhost'])
      expect(await send(proxy, `http://${host}:${dead.port}`)).toMatchObject({
        status: 502,
        body: expect.stringContaining('ECONNREFUSED'),
      });
    const cut = await kept(mockSite((_, reply) => reply.write('half', () => reply.destroy())));
    await expect(send(proxy, cut.url)).rejects.toThrow('aborted');
  });

  it("goes through an upstream proxy with the user's login, which no site sees", async () => {
    const [site, echo] = [await kept(mockSite()), await lateEcho()];
    const upstream = await kept(mockProxy({ 'far.test:80': site.port, 'far.test:443': echo.port }));
    const proxy = await startProxy({ env: { https_proxy: `http://me:p%40ss+1@127.0.0.1:${upstream.port}` } });
    expect((await send(proxy, 'http://far.test/a')).body).toBe('reached');
    expect(`${await exchange(proxy, 'CONNECT far.test:443 HTTP/1.1\r\n\r\nhello')}`).toBe(`${ESTABLISHED}hello`);
    expect(`${await exchange(proxy, 'CONNECT far.test:22 HTTP/1.1\r\n\r\nhello')}`).toMatch(/502 .* answered 403/);
    const login = `Basic ${btoa('me:p@ss+1')}`;
    expect(upstream.asked).toEqual([
      { method: 'GET', url: 'http://far.test/a', login },
      { method: 'CONNECT', url: 'far.test:443', login },
      { method: 'CONNECT', url: 'far.test:22', login },
    ]);
  });
});

it('carries an opened local port with no prompt', async () => {
  const echo = await lateEcho();
  const router = routerWith({ ask: async () => ({ allowed: false, message: 'No.' }) });
  expect(`${await exchange(await kept(listening(localPortServer(echo.port, router))), 'hello')}`).toBe('hello');
});

it('counts a port as its own while this process listens on it', async () => {
  const ownPorts = new OwnPorts(() => []);
  const server = await listening(createServer());
  const whileOpen = await ownPorts.includeLocal(server.port);
  server.close();
  expect([whileOpen, await ownPorts.includeLocal(server.port)]).toEqual([true, false]);
});

describe('the key endpoint', () => {
  async function setUp(answer?) {
    const [one, other] = [await kept(mockSite(answer)), await kept(mockSite())];
    const providers = new ModelProviders('');
    const paths = [
      providers.serve('one', `${one.url}/api/?v=1`, { one: KEY }),
      providers.serve('other', other.url, {}),
    ];
    const router = routerWith();
    const findRoute = (asked) => router.route({ ...asked, standing: 'chosen' });
    const endpoint = await kept(listening(keyEndpoint(providers, findRoute, await kept(new Forwarder()))));
    const post = (path, headers = {}) => send(endpoint, path, { method: 'POST', headers, body: placeholder });
    const placeholder = providers.withhold('one', KEY);
    return { one, other, paths, endpoint, post, placeholder };
  }

  it('adds the key for its own provider, and only where a key belongs', async () => {
    const { one, other, paths, post, placeholder } = await setUp();
    const headers = { authorization: `Bearer ${placeholder}`, 'x-note': placeholder, 'accept-encoding': 'gzip' };
    for (const path of paths) await post(`${path}/v1/messages?key=${placeholder}&q=${placeholder}`, headers);
    expect(one.requests).toMatchObject([
      {
        url: `/api/v1/messages?v=1&key=${KEY}&q=${placeholder}`,
        headers: { authorization: `Bearer ${KEY}`, 'x-note': placeholder, 'accept-encoding': 'identity' },
        body: placeholder,
      },
    ]);
    expect([other.requests.length, JSON.stringify(other.requests).includes(KEY)]).toEqual([1, false]);
  });

  it('sends on nothing but requests to a model', async () => {
    const { one, other, paths, endpoint, post } = await setUp();
    const within = ['/v1/files', '/v1/messages/batches', '/v1/messages/../files', '/v1/models/%2e%2e/files:x', ''];
    const elsewhere = [`${other.url}/v1/messages`, `//127.0.0.1:${other.port}/v1/messages`, '/unknown/v1/messages'];
    for (const path of [...within.map((each) => paths[0] + each), ...elsewhere])
      expect((await post(path)).status).toBe(404);
    expect((await send(endpoint, `${paths[0]}/v1/models/x`, { method: 'DELETE' })).status).toBe(404);
    expect([...one.requests, ...other.requests]).toEqual([]);
  });

  it('takes the key out of a reply, and follows no redirect', async () => {
    const quoting = ({ headers }, reply) =>
      reply.writeHead(307, { location: `/next?${headers['x-api-key']}` }).end(`Bad key ${headers['x-api-key']}.`);
    const { one, paths, post, placeholder } = await setUp(quoting);
    expect(await post(`${paths[0]}/v1/messages`, { 'x-api-key': placeholder })).toMatchObject({
      status: 307,
      headers: { location: `/next?${placeholder}` },
      body: `Bad key ${placeholder}.`,
    });
    expect(one.requests).toHaveLength(1);
  });

  it('hides a key wherever a stream is cut, and holds back no whole event', async () => {
    const whole = Buffer.from(`é dec ${KEY} decoy-01`);
    const hidden = async (pieces) => Readable.from(hidingInStream(new Map([[KEY, 'X']]))(pieces)).toArray();
    for (let at = 0; at <= whole.length; at++)
      expect(`${Buffer.concat(await hidden([whole.subarray(0, at), whole.subarray(at)]))}`).toBe('é dec X decoy-01');
    const events = ['data: 1\n\n', 'data: 2\n\n'];
    expect((await hidden(events.map((event) => Buffer.from(event)))).map(String)).toEqual(events);
  });
});
