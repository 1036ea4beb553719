import { createHmac } from 'node:crypto';
import { type ClientRequest, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { errorCode } from '#platform/errors';
import type { Attempt } from '#domain/webhooks/attempt';
import { type Message, requestFor } from '#domain/webhooks/message';
import type { Webhook } from '#domain/webhooks/webhook';

const SECRET_PREFIX = 'whsec_';

/** The signature that Standard Webhooks specifies. A secret without the `whsec_` prefix is used as the key as it is. */
export function signature(secret: string, id: string, seconds: number, body: string): string {
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64')}`;
}

/** One request, which never rejects. It has a connection of its own, so a failure to connect proves that nothing was sent. */
export function post(webhook: Webhook, message: Message, signal?: AbortSignal): Promise<Attempt> {
  return new Promise((resolve) => {
    let isConnected = false;
    const fail = (cause: unknown) =>
      resolve({
        result: isConnected ? 'unanswered' : 'not_connected',
        cause: typeof cause === 'string' ? cause : 'unknown',
      });
    try {
      const { url, body } = requestFor(webhook, message);
      const isSecure = new URL(url).protocol === 'https:';
      const request = (isSecure ? httpsRequest : httpRequest)(url, { method: 'POST', agent: false, signal });
      const timer = setTimeout(() => {
        fail('timeout');
        request.destroy();
      }, webhook.timeoutMs);
      request
        .on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', () => (isConnected = true)))
        .on('error', (error) => fail(errorCode(error)))
        .on('response', ({ statusCode = 0, headers }) => {
          resolve({ result: 'answered', status: statusCode, retryAfter: headers['retry-after'] });
          request.destroy();
        })
        .on('close', () => {
          clearTimeout(timer);
          fail('closed');
        });
      setHeaders(request, webhook, message.id, body);
      request.end(body);
    } catch (error) {
      fail(errorCode(error));
    }
  });
}

function setHeaders(request: ClientRequest, { format, headers, secret }: Webhook, id: string, body: string): void {
  const seconds = Math.floor(Date.now() / 1000);
  const all = {
    'content-type': 'application/json',
    'user-agent': 'Belay',
    ...headers,
    'content-length': Buffer.byteLength(body),
    ...(format === 'generic' && { 'webhook-id': id, 'webhook-timestamp': seconds }),
    ...(secret !== undefined && { 'webhook-signature': signature(secret, id, seconds, body) }),
  };
  for (const [name, value] of Object.entries(all)) request.setHeader(name, value);
}
