import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export type Part =
  | { readonly say: string }
  | { readonly shell: string; readonly folder?: string }
  | { readonly write: { readonly path: string; readonly content: string } }
  | { readonly tool: { readonly name: string; readonly input?: object } };

/** One reply of the model: one part or several. A function holds its reply back until it resolves. */
export type Step = Part | readonly Part[] | (() => Promise<Part | readonly Part[]>);

export interface ModelRequest {
  /** Such as `POST /v1/messages`. */
  readonly route: string;
  readonly body: unknown;
}

export interface ScriptedModel {
  readonly url: string;
  /** All that the agent has sent, which includes what its tools returned. */
  readonly requests: readonly ModelRequest[];
  /** The tokens of its replies so far. They leave out the titles that Codex and OpenCode ask for and never report. */
  readonly served: Tokens;
  close(): Promise<void>;
}

/** `inputTokens` leaves out cached ones. */
export type Tokens = Record<'inputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheWriteTokens', number>;

/** Gives the tokens of the next reply, and counts them as served. No two replies have the same. */
export type Charge = (options?: { writesCache?: boolean; isTitle?: boolean }) => Tokens;

/** A step on which the model fails with this HTTP status. */
export const failsWith = (status: number) => () => Promise.reject(Object.assign(new Error('Scripted'), { status }));

const ERROR_TYPES = { 401: 'authentication_error', 404: 'not_found_error', 429: 'rate_limit_error' };

export async function partsOf(step: Step): Promise<readonly Part[]> {
  return [typeof step === 'function' ? await step() : step].flat();
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves one vendor's protocol on a free loopback port. */
export async function serveModel(
  answer: (request: ModelRequest, response: ServerResponse, charge: Charge) => Promise<void>,
): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const served = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const charge: Charge = (options) => {
    const tokens = {
      inputTokens: 1000 + requests.length,
      outputTokens: 50,
      cacheReadTokens: 4000,
      cacheWriteTokens: options?.writesCache ? 200 : 0,
    };
    if (!options?.isTitle) for (const name of Object.keys(served)) served[name] += tokens[name];
    return tokens;
  };
  const server = createServer(async (incoming, response) => {
    try {
      const body: unknown = JSON.parse((await text(incoming)) || '{}');
      const request = { route: `${incoming.method} ${incoming.url?.split('?')[0]}`, body };
      requests.push(request);
      await answer(request, response, charge);
    } catch (error) {
      const { status = 400 } = error;
      const type = ERROR_TYPES[status] ?? 'invalid_request_error';
      sendJson(response, status, { type: 'error', error: { type, code: error.status, message: String(error) } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    served,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
