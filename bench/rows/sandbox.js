import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { provideBubblewrap } from '../../scripts/bubblewrap.js';
import { quantile, timed, until, withServer } from '../stage.js';

const LAUNCHES = 25;
const WAITING = 100;
const SETTLE_MS = 20_000;
const IS_ROOT = process.getuid() === 0;

/** Launches a script in a git repository, so that the mounts and watchers for git are paid for too. */
export function launcher({ cwd: home, env, api }, policies = {}) {
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  const commit = 'git init -q && git -c user.name=a -c user.email=a@example.test commit -qm first --allow-empty';
  execFileSync('sh', ['-c', IS_ROOT ? `${commit} && chown -R nobody: .` : commit], { cwd });
  const config = {
    path: join(home, 'config.json'),
    text: JSON.stringify({ sandbox: IS_ROOT ? { user: 'nobody' } : {}, policies }),
  };
  const launch = async (script, sandbox) => {
    const body = {
      cwd,
      env: { PATH: env.PATH, HOME: home },
      config,
      sandbox,
      command: { argv: ['bash', '-c', script] },
    };
    return (await api('/api/runs', body)).runId;
  };
  return { cwd, launch };
}

const kilobytesIn = (file, names) =>
  names.reduce(
    (sum, name) => sum + Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(readFileSync(file, 'utf8'))[1]),
    0,
  );

/** Of a process and all below it, with shared pages counted once. */
function kilobytesOf(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  const children = threads.flatMap(
    (id) => readFileSync(`/proc/${pid}/task/${id}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  // The runner shows no other process its pages.
  const own =
    children.length > 1
      ? kilobytesIn(`/proc/${pid}/status`, ['VmRSS'])
      : kilobytesIn(`/proc/${pid}/smaps_rollup`, ['Pss']);
  return children.reduce((sum, child) => sum + kilobytesOf(child), own);
}

export async function* sandbox() {
  provideBubblewrap();
  const [plain, confined] = await withServer({}, async (server) => {
    const { cwd, launch } = launcher(server);
    const times = [[], []];
    for (let count = 0; count < 2 * LAUNCHES; count++) {
      const watcher = watch(cwd);
      let runId;
      const ms = await timed(() => {
        runId = launch(`: > started-${count}`, count % 2 === 1);
        return Promise.race([once(watcher, 'change'), runId.then(() => new Promise(() => undefined))]);
      });
      watcher.close();
      times[count % 2].push(ms);
      await server.ended(await runId);
    }
    return times.map((each) => quantile(each, 0.5));
  });
  yield {
    measure: 'What a sandbox adds to a launch',
    unit: 'ms',
    value: confined - plain,
    baseline: ['a launch without', plain],
    atMost: 150,
  };

  const megabytesEach = (isConfined) =>
    withServer({}, async (server) => {
      const { launch } = launcher(server);
      const wait = async (count) => {
        const all = (await server.api('/api/prompts')).length + count;
        for (let each = 0; each < count; each++) await launch('read -p "Go on? [y/N] "', isConfined);
        await until(async () => (await server.api('/api/prompts')).length === all, 500);
        await sleep(SETTLE_MS);
        return (
          kilobytesOf(server.pids.runner) +
          kilobytesIn('/proc/meminfo', ['SUnreclaim', 'KernelStack', 'PageTables', 'Percpu'])
        );
      };
      const before = await wait(2);
      return ((await wait(WAITING)) - before) / 1024 / WAITING;
    });
  const [without, within] = [await megabytesEach(false), await megabytesEach(true)];
  yield {
    measure: 'What it adds to a waiting session',
    unit: 'MB',
    value: within - without,
    baseline: ['a session without', without],
    atMost: 2,
  };
}
