import { failureWords } from './refusal-messages.js';
import { sessionToken } from './session.js';

const REPLY_WITHIN_MS = 60_000;

/** A refusal by the server, or with the code `no_reply`, a request of which nothing is known. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly deliveryId?: string,
  ) {
    super(message);
  }
}

interface ErrorBody {
  readonly error: { readonly code: string; readonly message: string; readonly deliveryId?: string };
}

interface RequestOptions {
  readonly body?: object;
  readonly bearer?: string | null;
  /** With one, the request outlasts a lost connection. */
  readonly signal?: AbortSignal;
}

let outstanding = new AbortController();

/** Gives up every request that is on its way, so that none is still waiting to go out when the network is back. */
export function abandonRequests(): void {
  outstanding.abort();
  outstanding = new AbortController();
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure('no_reply', 'The server did not answer.');
}

/** Sends once. Nothing here retries or queues. */
export async function request(
  method: 'GET' | 'POST',
  path: string,
  { body, bearer = sessionToken.get(), signal }: RequestOptions = {},
): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { authorization: `Bearer ${bearer ?? ''}`, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    signal: signal ?? AbortSignal.any([outstanding.signal, AbortSignal.timeout(REPLY_WITHIN_MS)]),
  });
  if (response.ok) return response;
  if (response.status === 401 && bearer === sessionToken.get()) sessionToken.set(null);
  const { error } = (await response.json()) as ErrorBody;
  throw new Failure(error.code, failureWords(error), error.deliveryId);
}

export async function get<Reply>(path: string): Promise<Reply> {
  return (await (await request('GET', path)).json()) as Reply;
}

export async function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  return (await (await request('POST', path, { body })).json()) as Reply;
}
