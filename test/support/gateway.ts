import { once } from 'node:events';
import { request } from 'node:http';
import { WebSocket } from 'ws';
import { until } from './belay.js';

/** One request with any token and headers, Host among them. `code` is that of its refusal. */
export async function ask({ url }, token, method, path, { body, headers } = {}) {
  const authorization = token && { authorization: `Bearer ${token}` };
  const outgoing = request(url, { method, path, headers: { ...authorization, ...headers }, agent: false });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), 'response');
  const text = (await response.setEncoding('utf8').toArray()).join('');
  const json = response.headers['content-type']?.startsWith('application/json;') ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json, code: json?.error?.code };
}

/** An open socket that keeps all that it hears, or the status with which its handshake was refused. */
export function connect({ url }, token, { path = '/api/ws', headers, protocols } = {}) {
  const authorization = token && { authorization: `Bearer ${token}` };
  const socket = new WebSocket(url.replace(/^http/, 'ws') + path, protocols, {
    headers: { ...authorization, ...headers },
  });
  const client = {
    socket,
    heard: [],
    closed: new Promise((resolve) => socket.once('close', resolve)),
    send: (message) => socket.send(JSON.stringify(message)),
    hears: (matches) => until(`a message for which ${matches}`, () => client.heard.find(matches)),
    /** Waits for the latest overview to match. */
    sees: (matches) =>
      until(`an overview for which ${matches}`, () => {
        const latest = client.heard.findLast(({ type }) => type === 'overview');
        return latest && matches(latest) && latest;
      }),
    output: () => client.heard.map(({ base64 = '' }) => Buffer.from(base64, 'base64')).join(''),
  };
  socket.on('message', (data) => client.heard.push(JSON.parse(data)));
  return new Promise((resolve, reject) => {
    socket.on('error', reject).once('open', () => resolve(client));
    socket.once('unexpected-response', (outgoing, { statusCode }) => {
      outgoing.destroy();
      resolve({ status: statusCode });
    });
  });
}

export async function watch(server, token = server.token) {
  const client = await connect(server, token);
  client.send({ type: 'watch' });
  await client.sees(() => true);
  return client;
}

export async function attach(server, token, { runId, agentId }, options = {}) {
  const client = await connect(server, token);
  client.send({ type: 'attach', runId, agentId, ...options });
  const { connection } = await client.hears(({ type }) => type === 'attached');
  return Object.assign(client, { connection });
}

export async function addToken(user, name, role, launch = false) {
  return (await user.api('/api/tokens', { name, role, launch })).token;
}

export function launchBody(user, script, more = {}) {
  return { command: { argv: ['bash', '-c', script], name: 'agent' }, cwd: user.cwd, env: user.env, ...more };
}

/** Starts a script as the owner, with no command to wait for. */
export async function launch(user, script, name = 'agent') {
  const body = launchBody(user, script, { command: { argv: ['bash', '-c', script], name } });
  const { runId, error } = await user.api('/api/runs', body);
  if (error) throw new Error(error.message);
  return { runId, agentId: name };
}

export async function eventsOf(user, runId, type) {
  return (await user.api(`/api/runs/${runId}/events`)).events.filter((event) => event.type === type);
}

export function untilEnded(user, runId) {
  return until('the run to end', async () => (await user.api(`/api/runs/${runId}`)).status === 'ended');
}
