import { connect } from '@nats-io/transport-node';
import { until } from '../../../../test/support/belay.js';
import { startNatsServer } from '../../../../test/support/nats-server.js';
import { connectionOptions } from './nats-options.js';

it('comes back after a server has refused its login for a while', async () => {
  const serve = (password, port) => startNatsServer({ port, args: ['--user', 'ann', '--pass', password] });
  let server = await serve('right');
  const { port } = server;
  const connection = await connect(connectionOptions({ url: `nats://ann:right@127.0.0.1:${port}`, prefix: 'b' }, 's'));
  const seen = [];
  void (async () => {
    for await (const { type } of connection.status()) seen.push(type);
  })();
  try {
    await server.stop();
    server = await serve('other', port);
    await until('three refusals', () => seen.filter((type) => type === 'error').length >= 3, 10_000);
    await server.stop();
    server = await serve('right', port);
    await until('the reconnection', () => seen.includes('reconnect'));
  } finally {
    await connection.close();
    await server.stop();
  }
});
