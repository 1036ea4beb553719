// What the benchmark's rows share: scratch folders, a private tmux, and real Belay servers.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { commandLine } from '#domain/launch';
import { provideNatsServer } from '../scripts/nats-server.js';
import { MAIN } from '../scripts/set-up.js';

export const SIZE = { cols: 120, rows: 40 };
export const ALLOW_ALL = { policies: { rules: [{ name: 'all', match: { questions: ['*'] }, action: 'allow' }] } };
/** With a known secret, as a real agent has, so that the redactor has something to look for. */
const ENV = { PATH: process.env.PATH, LANG: 'C.UTF-8', API_KEY: 'key-7Hq2Lm9Xc4Vb8Nz1Rt6Yw3Pd5' };
const TICKS_A_SECOND = 100;

const root = mkdtempSync(join(tmpdir(), 'belay-bench-'));
const leftovers = new Set([() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })]);
process.on('SIGINT', () => process.exit(130));
process.on('exit', () => [...leftovers].reverse().forEach((remove) => remove()));

export const scratch = () => mkdtempSync(join(root, 'row-'));
export const quantile = (values, share) =>
  values.toSorted((one, other) => one - other)[Math.floor(values.length * share)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function until(probe, everyMs = 20) {
  for (const giveUpAt = Date.now() + 600_000; Date.now() < giveUpAt; await sleep(everyMs)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${probe}`);
}

const PRIVATE_TMUX = ['-S', join(root, 'tmux'), '-f', '/dev/null'];
export const TMUX = ['tmux', ...PRIVATE_TMUX];
const runTmux = (...args) => execFileSync('tmux', [...PRIVATE_TMUX, ...args], { encoding: 'utf8' });
const endTmux = () => runTmux('kill-server');

export function tmux(...args) {
  if (!leftovers.has(endTmux)) runTmux('start-server', ';', 'set', '-s', 'exit-empty', 'off');
  leftovers.add(endTmux);
  return runTmux(...args);
}

export const tmuxSession = (argv, then) =>
  tmux('new-session', '-d', '-P', '-x', `${SIZE.cols}`, '-y', `${SIZE.rows}`, `${commandLine(argv)}; ${then}`).trim();

/** Without blocking, or `fetch` would miss that a server closed its idle connection meanwhile, and use it again. */
export const tmuxSignal = (name) => promisify(execFile)('tmux', [...PRIVATE_TMUX, 'wait-for', name]);

export function usageOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return {
    cpuMs: ((user + system) * 1000) / TICKS_A_SECOND,
    megabytes: Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024,
    files: readdirSync(`/proc/${pid}/fd`).length,
  };
}

/** Runs `work` beside a real `belay up`, with the journal synced and with detection and recording on, as by default. */
export async function withServer({ split = false, data = join(scratch(), 'data'), program = MAIN }, work) {
  const cwd = scratch();
  const env = {
    ...ENV,
    HOME: cwd,
    BELAY_DATA: data,
    BELAY_LOG: 'warn',
    ...(split && { NATS_SERVER: await provideNatsServer() }),
  };
  const flags = process.env.BENCH_NODE_FLAGS?.split(' ') ?? [];
  const args = [...flags, program, 'up', '--json', '--port', '0', ...(split ? ['--split'] : [])];
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const end = () => child.kill();
  leftovers.add(end);
  const lines = createInterface({ input: child.stdout });
  const { url, token, pids = { runner: child.pid }, error } = JSON.parse((await once(lines, 'line'))[0]);
  if (error) throw new Error(error.message);
  lines.on('line', (line) => (({ restarted, pid }) => (pids[restarted] = pid))(JSON.parse(line)));

  async function api(path, body) {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const reply = await (await fetch(url + path, { headers: { authorization: `Bearer ${token}` }, ...post })).json();
    if (reply.error) throw new Error(`${path}: ${reply.error.message}`);
    return reply;
  }
  async function launch(config, command, more = {}) {
    const file = { path: join(cwd, 'config.json'), text: typeof config === 'string' ? config : JSON.stringify(config) };
    writeFileSync(file.path, file.text);
    return (await api('/api/runs', { cwd, env: ENV, command, config: file, ...more })).runId;
  }
  const ended = (runId) => until(async () => (await api(`/api/runs/${runId}`)).status === 'ended', 50);
  try {
    return await work({ cwd, env, url, token, pids, api, launch, ended });
  } finally {
    end();
    await exited;
    leftovers.delete(end);
  }
}
