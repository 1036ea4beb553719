import { connect, type NodeConnectionOptions } from '@nats-io/transport-node';
import { runnerService } from '#contracts/messages/runner';
import { privateSubject } from '#contracts/subjects';
import { connectionOptions } from '#messaging/transport/nats-options';
import type { NatsAddress } from '#messaging/transport/transport';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';

const WITHIN_MS = 5000;

/** Fails at once if NATS cannot be reached. The services would wait for ever, which hides a wrong address. */
export function checkNats(nats: NatsAddress): Promise<void> {
  return tryConnecting(nats, { waitOnFirstConnect: false, reconnect: false, timeout: WITHIN_MS });
}

/** Waits for NATS to come up, but fails at once on a wrong password. */
export function checkLogin(nats: NatsAddress): Promise<void> {
  return tryConnecting(nats, { ignoreAuthErrorAbort: false });
}

async function tryConnecting(nats: NatsAddress, overrides: NodeConnectionOptions): Promise<void> {
  const { servers, ...usual } = connectionOptions(nats, 'check');
  const connection = await connect({ ...usual, ...overrides, servers }).catch((error: unknown) => {
    const fix = /authoriz/i.test(describeError(error))
      ? 'Check the user and password in the URL.'
      : 'Start one, or use --split for a private one.';
    throw new Failure(
      'nats_unreachable',
      `The NATS server at ${servers.join(', ')} cannot be used (${describeError(error)}). ${fix}`,
    );
  });
  await connection.close();
}

/** Two runners of one id would each report the other's runs as lost. Call it before starting a runner. */
export async function checkNoOtherRunner(nats: NatsAddress, runnerId: string): Promise<void> {
  const connection = await connect(connectionOptions(nats, `runner.${runnerId}`));
  const subject = privateSubject(nats.prefix, `${runnerService(runnerId).address}.describe`);
  const request = JSON.stringify({ id: 'anyone-there', pattern: subject, data: {} });
  // The request fails if nobody serves the subject, which is the good case.
  const reply = await connection.request(subject, request, { timeout: 1000 }).catch(() => undefined);
  await connection.close();
  if (reply) {
    throw new Failure(
      'prefix_in_use',
      `A runner "${runnerId}" already serves under "${nats.prefix}" on this NATS server. Give another runner its own --id, and another installation its own --prefix.`,
    );
  }
}
