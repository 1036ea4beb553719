import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { VirtualClock } from '#terminal/recording/virtual-clock';
import { until } from '../../../test/support/belay.js';
import { prepareLaunch } from '../src/prepare-launch.js';

// Importing this file gives each test an empty home in `root`, and records what its launches report.
export let root, clock, requests, gate, usage;
let launches;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'belay-launch-'));
  [clock, requests, launches] = [new VirtualClock(), new Set(), []];
  gate = { isProved: false, calls: [], ended: [], asked: [], abandoned: [] };
  usage = { replies: new Map(), errors: [] };
});
afterEach(() => {
  for (const launch of launches) launch.close();
  rmSync(root, { recursive: true });
});

export function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o755 });
  return join(root, path);
}

export async function prepare(adapter, argv = [adapter], env = {}, more = {}) {
  const spec = { adapter, argv, cwd: root, env: { HOME: root, PATH: join(root, 'bin'), ...env }, ...more };
  const listener = { requested: (request) => requests.add(request), withdrawn: (request) => requests.delete(request) };
  const calls = {
    gateProved: () => (gate.isProved = true),
    conversing: () => undefined,
    called: (call) => gate.calls.push(call),
    callEnded: (id, result) => gate.ended.push({ id, ...result }),
    asked: (request) => gate.asked.push(request),
    abandoned: (held) => gate.abandoned.push(held),
  };
  const meter = {
    spent: (replies) => replies.forEach(({ id, ...reply }) => usage.replies.set(id, reply)),
    turnFailed: (error) => usage.errors.push(error),
    requestFailed() {},
  };
  launches.push(await prepareLaunch(spec, { clock, privateDir: join(root, 'private'), listener, calls, usage: meter }));
  return launches.at(-1);
}

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const firstRequest = () => until('a request', () => [...requests][0]);
export const firstCall = () => until('a call', () => gate.calls[0]);
export const BASH = { tool_name: 'Bash', tool_input: { command: 'touch a' } };

/** Starts a hook's command as an agent would. `ended` resolves to its exit `code`, `stdout` and `stderr`. */
export function startHook(command, payload, env = {}) {
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(
      '/bin/sh',
      ['-c', command],
      { env: { PATH: '/usr/bin:/bin', ...env } },
      (failure, stdout, stderr) => resolve({ code: failure ? (failure.code ?? failure.signal) : 0, stdout, stderr }),
    );
  });
  child.stdin.on('error', () => undefined).end(JSON.stringify(payload));
  return { child, ended };
}

/** Resolves to what the hook printed. */
export async function runHook(command, payload, env = {}) {
  return (await startHook(command, payload, env).ended).stdout;
}
