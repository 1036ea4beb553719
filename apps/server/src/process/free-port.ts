import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { errorCode } from '#platform/errors';
import { Failure } from '#platform/failure';

/** Returns the port if it is free, or for 0 one that is. Checked first, so that a taken port starts nothing. */
export async function freePort(port: number, address = '127.0.0.1'): Promise<number> {
  const probe = createServer();
  try {
    await once(probe.listen(port, address), 'listening');
    return (probe.address() as AddressInfo).port;
  } catch (error) {
    if (errorCode(error) === 'EADDRNOTAVAIL')
      throw new Failure('config_invalid', `gateway.listen is ${address}, which is not an address of this machine.`);
    const cause = errorCode(error) === 'EACCES' ? 'may not be used by this user' : 'is already in use';
    throw new Failure(
      'port_unavailable',
      `Port ${port} ${cause}. Choose another with --port, or let Belay pick one with --port 0.`,
    );
  } finally {
    await new Promise((resolve) => probe.close(resolve));
  }
}
