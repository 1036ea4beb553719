import type { IncomingHttpHeaders, Server } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { KEY_HEADERS, type ModelProviders, type Provider } from '#agents';
import { destinationOfUrl } from '#domain/network';
import { Blocked } from './blocked.js';
import { endToEnd, serveInside, writeHeadOf, type Forwarder } from './forward.js';
import { hidingInStream } from './hide-in-stream.js';
import type { FindRoute } from './router.js';
import { basicCredentials } from './upstream.js';

/** Any program inside can use the key, so it is good for asking a model, and not for files, batches or the account. */
const MODEL_ROUTES: Readonly<Record<string, RegExp>> = {
  GET: /^\/models(?:\/[\w.:@-]+)?$/,
  POST: /^\/(?:messages(?:\/count_tokens)?|chat\/completions|responses(?:\/compact)?|embeddings|models\/[\w.@-]+:\w+)$/,
};
const API_VERSION = /^(?:\/v\d\w*)?(?:\/deployments\/[\w.-]+)?/;

/** Sends an agent's requests on to its model provider, with the real key in the place of the placeholder. */
export function keyEndpoint(providers: ModelProviders, findRoute: FindRoute, forwarder: Forwarder): Server {
  return serveInside(async (incoming, reply, signal) => {
    const asked = new URL(`http://inside${incoming.url?.startsWith('/') ? incoming.url : '/'}`);
    const [, id = '', path = ''] = /^\/(\w+)\/*?(\/[^/].*)?$/.exec(asked.pathname) ?? [];
    const provider = providers.withId(id);
    // Codex tries a WebSocket first, and at this status turns to plain requests without retrying.
    if (incoming.headers.upgrade) throw new Blocked('Requests to the model provider must be plain HTTP.', 426);
    if (!provider || !MODEL_ROUTES[incoming.method ?? '']?.test(path.replace(API_VERSION, '')))
      throw new Blocked(`${incoming.method} ${path} is no request to a model, so it was not sent on.`, 404);

    const url = outwardUrl(provider, path, asked.searchParams);
    const destination = destinationOfUrl(url);
    if (!destination) throw new Blocked(`The provider's host ${url.host} is not valid.`, 502);
    const route = await findRoute({ destination, isPlain: url.protocol === 'http:', signal });
    const headers = outwardHeaders(provider, incoming.headers);
    const response = await forwarder.send(incoming, { url, route, headers, signal });
    if ((response.headers['content-encoding'] ?? 'identity') !== 'identity')
      throw new Blocked('The provider compressed its reply unasked, so it could not be checked for the key.', 502);

    // A provider may quote the key, as in an error.
    const hide = (value: string | string[] = '') => [value].flat().map((text) => providers.hideKeys(text));
    const kept = Object.entries(response.headers).filter(
      ([name]) => name !== 'content-length' && name !== 'connection',
    );
    writeHeadOf(response, Object.fromEntries(kept.map(([name, value]) => [name, hide(value)])), reply);
    await pipeline(response, hidingInStream(providers.distinctiveKeys), reply);
  });
}

function outwardUrl(provider: Provider, path: string, query: URLSearchParams): URL {
  const url = new URL(provider.url);
  url.pathname = url.pathname.replace(/\/*$/, '') + path;
  for (const [name, value] of query) url.searchParams.append(name, name === 'key' ? provider.withKey(value) : value);
  return url;
}

function outwardHeaders(provider: Provider, given: IncomingHttpHeaders): IncomingHttpHeaders {
  const headers: IncomingHttpHeaders = { ...endToEnd(given), 'accept-encoding': 'identity' };
  for (const name of KEY_HEADERS) {
    const value = headers[name];
    if (typeof value === 'string') headers[name] = provider.withKey(value);
  }
  const authorization = basicCredentials(provider.url);
  return authorization ? { authorization, ...headers } : headers;
}
