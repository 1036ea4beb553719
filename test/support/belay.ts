import { execFile, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { natsServerPath } from './nats-server.js';

export const BELAY = fileURLToPath(new URL('../../dist/bin/belay.js', import.meta.url));

/** Both ways to run the services, for `describe.each`. */
export const SHAPES = [
  { shape: 'embedded', flags: [] },
  { shape: 'over NATS', flags: ['--split'] },
];

/** Polls until `probe` gives something truthy. The limit only bounds a test that has already failed. */
export async function until(what, probe, withinMs = 45_000) {
  for (const startedAt = Date.now(); Date.now() < startedAt + withinMs;) {
    const probedAt = Date.now();
    const found = await probe();
    if (found) return found;
    // A probe that starts a command would otherwise keep a core from the other tests for the whole of a long wait.
    await sleep(Math.max(25, Math.min(2 * (Date.now() - probedAt), (probedAt - startedAt) / 2, 500)));
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A signal only asks. On a busy machine a process's other threads run on until the one that takes it has had its turn. */
export async function freeze(pid) {
  process.kill(pid, 'SIGSTOP');
  const isStopped = (thread) => /\) T /.test(readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8'));
  await until(`process ${pid} to stop`, () => readdirSync(`/proc/${pid}/task`).every(isStopped));
}

/** A user with an empty home, a project folder and the built `belay` command, which is all that these tests use. */
export class Installation {
  /** What `up` printed once it was ready. `pids` follows restarts. */
  server;
  #children = [];
  #configs = 0;

  constructor({ program = BELAY, root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-test-'))) } = {}) {
    this.program = program;
    this.root = root;
    this.data = join(root, 'data');
    this.cwd = join(root, 'project');
    this.env = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin${process.env.BWRAP ? `:${dirname(process.env.BWRAP)}` : ''}`,
      HOME: root,
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
    };
    mkdirSync(this.cwd, { recursive: true });
  }

  /** JSON is YAML, so an object will do. Returns the flags that select it. */
  config(value) {
    const file = join(this.root, `config-${++this.#configs}.yaml`);
    writeFileSync(file, typeof value === 'string' ? value : JSON.stringify(value));
    return ['--config', file];
  }

  file(name) {
    const path = join(this.cwd, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  }

  write(name, text = '') {
    writeFileSync(join(this.cwd, name), text);
  }

  /** Runs a command to its end. `items` holds its JSON Lines, and `error` its refusal's code. */
  belay(args, { input = '', cwd = this.cwd, env = this.env } = {}) {
    return new Promise((resolve) => {
      const options = { cwd, env: { ...env, BELAY_DATA: this.data }, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [this.program, ...args], options, (failure, stdout, stderr) => {
        const lines = args.includes('--json') ? stdout.split('\n').filter(Boolean) : [];
        const items = lines.map((line) => JSON.parse(line));
        resolve({
          code: failure ? (failure.code ?? failure.signal) : 0,
          stdout,
          stderr,
          items,
          error: items.at(-1)?.error?.code,
        });
      });
      this.#children.push(child);
      child.stdin.on('error', () => undefined).end(input);
    });
  }

  json(command, ...args) {
    return this.belay([command, '--json', ...args]);
  }

  /** Starts a command that goes on. `wrapper` is a program to run it through. */
  spawn(args, { wrapper = [], env = {}, cwd = this.cwd } = {}) {
    const [program, ...argv] = [...wrapper, process.execPath, this.program, ...args];
    const child = spawn(program, argv, { cwd, env: { ...this.env, BELAY_DATA: this.data, ...env } });
    this.#children.push(child);
    const started = {
      child,
      stdout: '',
      stderr: '',
      exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve(code ?? signal))),
    };
    child.stdout.on('data', (bytes) => (started.stdout += bytes));
    child.stderr.on('data', (bytes) => (started.stderr += bytes));
    return started;
  }

  async up(flags = [], options = {}) {
    const up = this.spawn(['up', '--json', '--port', '0', ...flags], {
      env: { NATS_SERVER: natsServerPath() },
      ...options,
    });
    const ready = await new Promise((resolve, reject) => {
      const lines = createInterface({ input: up.child.stdout }).once('line', (line) => {
        resolve(JSON.parse(line));
        lines.on('line', (later) => {
          const { restarted, pid, pids } = JSON.parse(later);
          if (up.pids) Object.assign(up.pids, pids ?? { [restarted]: pid });
        });
      });
      void up.exited.then(() => reject(new Error(`belay up exited before it was ready: ${up.stderr}`)));
    });
    if (ready.error) throw new Error(ready.error.message);
    return (this.server = Object.assign(up, ready));
  }

  /** Kills one service of `up --split`, and waits until another process has taken its place. */
  async kill(service) {
    const { pids } = this.server;
    const pid = pids[service];
    process.kill(pid, 'SIGKILL');
    await until(`a new ${service}`, () => pids[service] !== pid);
  }

  get keeperPid() {
    return Number.parseInt(readFileSync(join(this.data, 'servers', 'main.keeper.pid'), 'utf8'));
  }

  /** Kills this process and the keeper at one moment, as a reboot does, so that the agents are lost. */
  async killWithKeeper(pid) {
    const keeper = this.keeperPid;
    await freeze(pid);
    process.kill(keeper, 'SIGKILL');
    await until('the keeper to die', () => !isAlive(keeper));
    process.kill(pid, 'SIGKILL');
  }

  /** Like `kill('runner')`, but the agents are lost. */
  async loseRunner() {
    const { pids } = this.server;
    const pid = pids.runner;
    await this.killWithKeeper(pid);
    await until('a new runner', () => pids.runner !== pid);
  }

  /** Starts a detached run, and resolves to its id. */
  async start(argv, flags = [], options = {}) {
    const { items, stderr } = await this.belay(['run', '--json', '--detach', ...flags, '--', ...argv], options);
    if (!items[0]?.runId) throw new Error(`belay run gave no run: ${stderr}`);
    return items[0].runId;
  }

  script(script, flags = []) {
    return this.start(['bash', '-c', script], flags);
  }

  /** A request to the gateway, which is quicker than a command. */
  async api(path, body) {
    const { url, token } = this.server;
    const request = {
      headers: { authorization: `Bearer ${token}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    };
    return (await fetch(new URL(path, url), request)).json();
  }

  async prompts(runId) {
    const all = this.server ? await this.api('/api/prompts').catch(() => []) : (await this.json('prompts')).items;
    return Array.isArray(all) ? all.filter((prompt) => prompt.runId === runId) : [];
  }

  /** Waits for a prompt that needs a person. */
  prompt(runId, matches = () => true) {
    return until('a prompt', async () => (await this.prompts(runId)).find(matches));
  }

  /** Waits for an agent's view to match. */
  agent(runId, matches) {
    return until(`an agent for which ${matches}`, async () => {
      const status = this.server && (await this.api(`/api/runs/${runId}`).catch(() => ({})));
      return (status ? status.agents : (await this.json('status', runId)).items)?.find(matches);
    });
  }

  async events(runId, type) {
    const { items } = await this.json('events', runId);
    return items.filter((event) => type === undefined || event.type === type);
  }

  /** Waits for the run to end, and resolves to all its events. */
  async ended(runId) {
    return (await this.json('events', runId, '--follow')).items;
  }

  /** Ends the commands that were started here, and any server that they left in the background. */
  async remove() {
    const folder = join(this.data, 'servers');
    const addresses = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
    const servers = addresses.flatMap((name) => {
      try {
        return JSON.parse(readFileSync(join(folder, name), 'utf8')).pid;
      } catch {
        return [];
      }
    });
    const children = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    const pids = [...new Set([...servers, ...children.map(({ pid }) => pid)])].filter(isAlive);
    for (const pid of pids) process.kill(pid, 'SIGTERM');
    await until('the servers to leave', () => !pids.some(isAlive));
    // A keeper that still holds agents ends them once its socket is gone.
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A new installation for each test of the enclosing block, or with `shared` one for all of them. */
export function useInstallation({ shared = false } = {}) {
  let current;
  (shared ? beforeAll : beforeEach)(() => void (current = new Installation()));
  (shared ? afterAll : afterEach)(() => current.remove());
  return new Proxy(
    {},
    { get: (_, key) => (typeof current[key] === 'function' ? current[key].bind(current) : current[key]) },
  );
}
