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
  close(): Promise<void>;
}

export async function partsOf(step: Step): Promise<readonly Part[]> {
  return [typeof step === 'function' ? await step() : step].flat();
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves one vendor's protocol on a free loopback port. */
export async function serveModel(
  answer: (request: ModelRequest, response: ServerResponse) => Promise<void>,
): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const body: unknown = JSON.parse((await text(incoming)) || '{}');
      const request = { route: `${incoming.method} ${incoming.url?.split('?')[0]}`, body };
      requests.push(request);
      await answer(request, response);
    } catch (error) {
      sendJson(response, 400, { type: 'error', error: { type: 'invalid_request_error', message: String(error) } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
