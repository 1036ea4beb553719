import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { until } from './belay.js';

/** A webhook's other end, on loopback. */
export class Receiver {
  requests = [];
  /** Replace it to answer otherwise, or not at all. */
  respond = (_request, response) => response.end();
  #server = createServer(async (request, response) => {
    const body = await text(request);
    const heard = { path: request.url, headers: request.headers, body, json: JSON.parse(body), at: Date.now() };
    this.requests.push(heard);
    this.respond(heard, response);
  });

  async listen(port = 0) {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
    return this;
  }

  url(path) {
    return `http://127.0.0.1:${this.port}${path}`;
  }

  to(path) {
    return this.requests.filter((request) => request.path === path);
  }

  /** The prompts that generic notices were about, in the order in which they came. */
  get promptIds() {
    return this.requests.flatMap(({ json }) => json.event_id ?? []);
  }

  toldOf({ id }) {
    return until(`a notice of ${id}`, () => this.requests.find(({ json }) => json.event_id === id));
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }
}

/** A loopback port on which nothing listens. */
export async function unusedPort() {
  const receiver = await new Receiver().listen();
  await receiver.close();
  return receiver.port;
}
