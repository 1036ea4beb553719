import { createHmac } from 'node:crypto';
import { type ClientRequest, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { errorCode } from '#platform/errors';
import type { Attempt } from '#domain/webhooks/attempt';
import { type Message, requestFor } from '#domain/webhooks/message';
import { attemptAnswered } from '#domain/webhooks/reply';
import type { Webhook } from '#domain/webhooks/webhook';

const SECRET_PREFIX = 'whsec_';
const REPLY_CHARS_MAX = 8192;

/** The signature that Standard Webhooks specifies. A secret without the `whsec_` prefix is used as the key as it is. */
export function signature(secret: string, id: string, seconds: number, body: string): string {
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64')}`;
}

/** One request, which never rejects. It has a connection of its own, so a failure to connect proves that nothing was sent. */
export function post(webhook: Webhook, message: Message, signal?: AbortSignal): Promise<Attempt> {
  return new Promise((resolve) => {
    let isConnected = false;
    let reply: { status: number; retryAfter: string | undefined; body: string } | undefined;
    // Once the status has come, the request counts as answered, whatever becomes of the body.
    const end = (cause: unknown) =>
      resolve(
        reply
          ? attemptAnswered(webhook, reply)
          : {
              result: isConnected ? 'unanswered' : 'not_connected',
              cause: typeof cause === 'string' ? cause : 'unknown',
            },
      );
    try {
      const { url, body } = requestFor(webhook, message);
      const isSecure = new URL(url).protocol === 'https:';
      const request = (isSecure ? httpsRequest : httpRequest)(url, { method: 'POST', agent: false, signal });
      const timer = setTimeout(() => {
        end('timeout');
        request.destroy();
      }, webhook.timeoutMs);
      request
        .on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', () => (isConnected = true)))
        .on('error', (error) => end(errorCode(error)))
        .on('response', (response) => {
          const read = (reply = {
            status: response.statusCode ?? 0,
            retryAfter: response.headers['retry-after'],
            body: '',
          });
          // Only a refusal's body is wanted, for its reason.
          if (read.status < 400) request.destroy();
          response.setEncoding('utf8').on('data', (text: string) => {
            if ((read.body += text).length > REPLY_CHARS_MAX) request.destroy();
          });
        })
        .on('close', () => {
          clearTimeout(timer);
          end('closed');
        });
      setHeaders(request, webhook, message.id, body);
      request.end(body);
    } catch (error) {
      end(errorCode(error));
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
