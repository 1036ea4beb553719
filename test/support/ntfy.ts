import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { findNtfy } from '../../scripts/ntfy.js';
import { until } from './belay.js';
import { unusedPort } from './receiver.js';

export const NTFY = findNtfy();

/** A real ntfy server on loopback, which keeps its messages in memory and reads no config of this machine's. */
export async function startNtfy() {
  const address = `127.0.0.1:${await unusedPort()}`;
  const url = `http://${address}`;
  const flags = ['--config', '/dev/null', '--listen-http', address, '--visitor-request-limit-burst', '100000'];
  const child = spawn(NTFY, ['serve', ...flags], { env: {}, stdio: 'ignore' });
  const exited = once(child, 'exit');
  await until('ntfy', () => fetch(`${url}/v1/health`).catch(() => undefined));
  const messages = async (topic) => {
    const lines = (await (await fetch(`${url}/${topic}/json?poll=1`)).text()).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  };
  return {
    url,
    /** Waits for a message of a topic, as a subscriber gets it. */
    message: (topic, matches) =>
      until(`a message for which ${matches}`, async () => (await messages(topic)).find(matches)),
    stop: () => (child.kill(), exited),
  };
}

/** Sends what ntfy's apps send for a button. */
export async function press({ actions }, label, more = {}) {
  const { url, method, headers, body } = actions.find((action) => action.label === label);
  const response = await fetch(url, { method, headers, body, ...more });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}
