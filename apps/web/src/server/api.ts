import { type AnyInput, fillPath } from '#contracts/api/fill-path';
import type { Refused } from '#contracts/api/http';
import type { InputOf, ReplyOf, Route } from '#contracts/api/routes';
import { persistentStore, Store } from '../ui/store.js';
import { refusalMessage } from './refusal-messages.js';

const REPLY_WITHIN_MS = 60_000;

/** This browser's token. It is not a cookie, because a cookie would be sent to every port on localhost. */
export const sessionToken = persistentStore('belay.session');

/** Set when the server stops taking this browser's session, until someone signs in again. */
export const sessionRefused = new Store(false);
sessionToken.subscribe(() => sessionToken.get() !== null && sessionRefused.set(false));

/** The server's refusal. The code `no_reply` means that no answer came, so the request's outcome is unknown. */
export class Failure extends Error {
  constructor(
    readonly code: Refused['error']['code'] | 'no_reply',
    message: string,
    readonly deliveryId?: string,
  ) {
    super(message);
  }
}

interface RequestOptions {
  readonly bearer?: string | null;
  /** Replaces the default timeout, and exempts the request from `abortRequests`. */
  readonly signal?: AbortSignal;
}

let outstanding = new AbortController();

/** Aborts every request in flight, so that none goes out late when the network comes back. */
export function abortRequests(): void {
  outstanding.abort();
  outstanding = new AbortController();
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure('no_reply', 'The server did not answer.');
}

/** Sends once. Nothing here retries or queues. */
export function fetchRoute<R extends Route>(route: R, input: InputOf<R>, options?: RequestOptions): Promise<Response>;
export async function fetchRoute(route: Route, input: AnyInput, options: RequestOptions = {}): Promise<Response> {
  const { bearer = sessionToken.get(), signal } = options;
  const [method, path = ''] = route.split(' ');
  const body = method === 'POST' ? JSON.stringify(input.body ?? {}) : undefined;
  const response = await fetch(fillPath(path, input), {
    method,
    headers: { authorization: `Bearer ${bearer ?? ''}`, ...(body && { 'content-type': 'application/json' }) },
    body,
    cache: 'no-store',
    signal: signal ?? AbortSignal.any([outstanding.signal, AbortSignal.timeout(REPLY_WITHIN_MS)]),
  });
  if (response.ok) return response;
  if (response.status === 401 && bearer !== null && bearer === sessionToken.get()) {
    sessionRefused.set(true);
    sessionToken.set(null);
  }
  const { error } = (await response.json()) as Refused;
  throw new Failure(error.code, refusalMessage(error), error.deliveryId);
}

export async function request<R extends Route>(route: R, input: InputOf<R>, options?: RequestOptions) {
  return (await (await fetchRoute(route, input, options)).json()) as ReplyOf<R>;
}
