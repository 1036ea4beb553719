import { once } from 'node:events';
import { createServer } from 'node:http';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';

export interface HealthAddress {
  readonly host: string;
  readonly port: number;
}

/** `/health` says that the process lives, and `/ready` whether it can work. Both are served while it is still starting. */
export async function serveHealth({ host, port }: HealthAddress, problemsNow: () => readonly string[]): Promise<void> {
  const replyTo = (path: string | undefined): [number, object] => {
    if (path === '/health') return [200, { status: 'ok' }];
    if (path !== '/ready') return [404, { status: 'not_found' }];
    const problems = problemsNow();
    return problems.length === 0 ? [200, { status: 'ready' }] : [503, { status: 'not_ready', problems }];
  };
  const server = createServer(({ url = '' }, response) => {
    const [status, body] = replyTo(url.split('?')[0]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  });
  await once(server.listen(port, host).unref(), 'listening').catch((error: unknown) => {
    throw new Failure(
      'port_unavailable',
      `The health port cannot be opened (${describeError(error)}). Choose another with --health-port.`,
    );
  });
}
