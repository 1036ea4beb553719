import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { prometheusContentType } from 'prom-client';
import type { ScrapeAddress } from '#config/outputs';
import type { Log } from '#platform/log';
import type { RunningService } from '#messaging/rpc/microservice';
import type { MetricsExporter } from './metrics-exporter.js';

const RETRY_MS = 2000;

/** Serves the metrics with no token. A port in use is retried, so that it does not keep the server from starting. */
export async function listenForScrapes(
  { host, port, path }: ScrapeAddress,
  exporter: MetricsExporter,
  log: Log,
): Promise<RunningService> {
  const answer = async ({ method, url = '' }: IncomingMessage, response: ServerResponse) => {
    if (url.split('?')[0] !== path) return response.writeHead(404).end();
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { allow: 'GET, HEAD' }).end();
    try {
      const text = await exporter.text();
      return response.writeHead(200, { 'content-type': prometheusContentType }).end(text);
    } catch (error) {
      log.error('The metrics could not be read', error);
      return response.writeHead(503).end();
    }
  };
  const server = createServer((request, response) => void answer(request, response));
  let retry: NodeJS.Timeout | undefined;
  await new Promise<void>((tried) => {
    server.on('listening', () => {
      const address = server.address();
      if (typeof address === 'object')
        log.info('Metrics are served with no token', { host: address?.address, port: address?.port, path });
      tried();
    });
    server.on('error', (error) => {
      if (!retry) log.error('Cannot listen on the address for metrics, and will keep trying', error);
      if (!server.listening) retry = setTimeout(() => server.listen(port, host), RETRY_MS);
      tried();
    });
    server.listen(port, host);
  });
  return {
    async stop() {
      clearTimeout(retry);
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
