import { connect } from '@nats-io/transport-node';
import { startNatsServer } from './nats-server.js';

it('starts a real server, refuses its port to a second, and frees it on stopping', async () => {
  const first = await startNatsServer();
  try {
    await expect(startNatsServer({ port: first.port })).rejects.toThrow(/address already in use/);
  } finally {
    await first.stop();
  }
  const second = await startNatsServer({ port: first.port });
  try {
    const client = await connect({ servers: second.url });
    const { info } = client;
    await client.close();
    expect(info.port).toBe(first.port);
  } finally {
    await second.stop();
  }
});
