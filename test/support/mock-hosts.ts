import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** Listens on a free loopback port until `close`, which also ends its connections. */
export async function listening(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => (server.close(), sockets.forEach((socket) => socket.destroy()));
  return { port, url: `http://127.0.0.1:${port}`, sockets, close };
}

/** A site that keeps every request, and by default answers `reached`. */
export async function mockSite(answer = (_request, reply) => reply.end('reached')) {
  const requests = [];
  const server = createServer(async (incoming, reply) => {
    const { method, url, headers } = incoming;
    requests.push({ method, url, headers, body: await text(incoming).catch(() => undefined) });
    answer(requests.at(-1), reply);
  });
  return { ...(await listening(server)), requests };
}

/** A company's proxy. It leads only to the loopback ports in `ports`, which are by `host:port`. */
export async function mockProxy(ports) {
  const asked = [];
  const note = ({ method, url, headers }) => asked.push({ method, url, login: headers['proxy-authorization'] });
  const server = createServer((incoming, reply) => {
    note(incoming);
    const { hostname, port, pathname: path } = new URL(incoming.url);
    const to = ports[`${hostname}:${port || 80}`];
    if (!to) return reply.writeHead(403).end();
    const { method, headers } = incoming;
    const outgoing = request({ host: '127.0.0.1', port: to, method, path, headers });
    incoming.pipe(outgoing).on('response', (response) => response.pipe(reply.writeHead(response.statusCode)));
  });
  server.on('connect', (incoming, client) => {
    note(incoming);
    if (!ports[incoming.url]) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const remote = connect(ports[incoming.url], '127.0.0.1').on('error', () => client.destroy());
    client.on('close', () => remote.destroy());
    client.pipe(remote).pipe(client);
  });
  return { ...(await listening(server)), asked };
}

/** A self-signed certificate for these names. `file` is what a client must trust. */
export function certificateFor(names, folder) {
  const [file, keyFile] = [join(folder, 'mock.crt'), join(folder, 'mock.key')];
  const altNames = `subjectAltName=${names.map((name) => `DNS:${name}`)}`;
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', keyFile];
  execFileSync('openssl', ['req', '-x509', ...newKey, '-out', file, '-subj', '/CN=mock', '-addext', altNames], {
    stdio: 'ignore',
  });
  return { file, cert: readFileSync(file), key: readFileSync(keyFile) };
}
