import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces, userInfo } from 'node:os';
import { unixUserOf } from './unix-user.js';

const ME = { uid: userInfo().uid, name: userInfo().username };
const hasIpv6 = Object.values(networkInterfaces()).some((addresses) =>
  addresses.some(({ address }) => address === '::1'),
);
let server;
afterEach(() => server.close());

async function accepted(host, dial) {
  server = createServer({ allowHalfOpen: true });
  await once(server.listen(0, host), 'listening');
  const client = dial(server.address().port);
  const [socket] = await once(server, 'connection');
  return { socket, client };
}

it.each([
  ['127.0.0.1', '127.0.0.1'],
  ['0.0.0.0', '127.0.0.9'],
  ...(hasIpv6
    ? [
        ['::1', '::1'],
        ['::', '127.0.0.1'],
        ['127.0.0.1', '::ffff:127.0.0.1'],
      ]
    : []),
])('finds who connects to a server on %s by way of %s', async (host, dialled) => {
  const { socket, client } = await accepted(host, (port) => connect(port, dialled));
  expect(await unixUserOf(socket)).toEqual(ME);
  client.destroy();
  socket.destroy();
});

it("takes nobody for a connection's owner once it is closed", async () => {
  const { socket, client } = await accepted('127.0.0.1', (port) => connect(port, '127.0.0.1'));
  expect(socket.remotePort).toBeGreaterThan(0);
  await once(client.destroy(), 'close');
  expect(await unixUserOf(socket)).toBeUndefined();
  socket.destroy();
});

// Only root can start a process as someone else.
(ME.uid === 0 ? it : it.skip).each([
  { uid: 65534, name: 'nobody' },
  { uid: 54321, name: null },
])("names the client's user and not the server's, whatever its variables say: $uid", async (user) => {
  const options = { uid: user.uid, cwd: '/', env: { USER: 'ann', LOGNAME: 'ann', SUDO_USER: 'ann' } };
  const dial = (port) => spawn('/bin/bash', ['--norc', '-c', `read </dev/tcp/127.0.0.1/${port}`], options);
  const { socket, client } = await accepted('127.0.0.1', dial);
  expect(await unixUserOf(socket)).toEqual(user);
  socket.destroy();
  await once(client, 'exit');
});
