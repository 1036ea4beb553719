import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ALLOW_ALL, quantile, timed, until, usageOf, withServer } from '../stage.js';

const EMPTY_TERMINALS = fileURLToPath(new URL('../empty-terminals.js', import.meta.url));
const WAITING = 500;
const DECIDING = 100;
/** For the first minute the detector still looks often, and V8 collects what the launches left. */
const SETTLE_MS = 60_000;
const IDLE_MS = 60_000;
const WATCH_MS = 10_000;
const REPEATS = 3;

/** As runs of at most `perRun` agents, each a bash with this script. */
export async function launchMany({ launch }, count, perRun, script, config = {}) {
  const runIds = [];
  for (let first = 0; first < count; first += perRun) {
    const agents = Array.from({ length: Math.min(perRun, count - first) }, (_, at) => ({
      id: `agent${first + at}`,
      command: ['bash', '-c', script],
    }));
    runIds.push(await launch({ ...config, agents }));
  }
  return runIds;
}

/** The files in memory that the two share are in the resident set of neither. */
function usageWithKeeper({ pids, env }) {
  const keeper = Number.parseInt(readFileSync(join(env.BELAY_DATA, 'servers/main.keeper.pid'), 'utf8'));
  const kilobytesIn = (file, name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(file, 'utf8'))[1]);
  const more = kilobytesIn(`/proc/${keeper}/status`, 'VmRSS') + kilobytesIn('/proc/meminfo', 'Shmem');
  const usage = usageOf(pids.runner);
  return { ...usage, megabytes: usage.megabytes + more / 1024 };
}

export async function* waiting(scale) {
  // The kernel's PTYs, 4,096 by default, are for the whole machine, so some are left over.
  const fitting = Math.floor(Number(readFileSync('/proc/sys/kernel/pty/max', 'utf8')) / WAITING) - 1;
  const times = Math.max(1, Math.min(scale, fitting));
  const count = WAITING * times;
  const baseline = [
    'a PTY with an empty terminal',
    Number(execFileSync(process.execPath, [EMPTY_TERMINALS, `${WAITING}`])),
  ];
  const [empty, full, later] = await withServer({ split: true }, async (server) => {
    // The keeper starts beside the runner.
    await sleep(2000);
    const before = usageWithKeeper(server);
    await launchMany(server, count, WAITING, 'read -p "Go on? [y/N] "');
    await until(async () => (await server.api('/api/prompts')).length === count, 1000);
    await sleep(SETTLE_MS);
    const settled = usageWithKeeper(server);
    await sleep(IDLE_MS);
    return [before, settled, usageWithKeeper(server)];
  });
  yield {
    measure: `Memory of each of ${count} waiting sessions`,
    unit: 'MB',
    value: (later.megabytes - empty.megabytes) / count,
    baseline,
    atMost: 1.5,
  };
  yield {
    measure: `Their runner's use of a core, for each ${WAITING}`,
    unit: '%',
    value: (100 * (later.cpuMs - full.cpuMs)) / IDLE_MS / times,
    atMost: 2,
  };
}

/** Each asks again as soon as it has its answer, which it counts by a byte in a file. */
function decisionsASecond(count, program) {
  const script = `until [ -e go ]; do sleep 1; done
    for ((n = 0; ; n++)); do read -p "#$n Proceed? [y/N] "; [ "$REPLY" = y ] && printf . >> answers; done`;
  return withServer({ program }, async (server) => {
    await launchMany(server, count, DECIDING, script, ALLOW_ALL);
    for (const file of ['answers', 'go']) writeFileSync(join(server.cwd, file), '');
    const answers = () => statSync(join(server.cwd, 'answers')).size;
    await sleep(WATCH_MS / 2);
    const before = answers();
    const ms = await timed(() => sleep(WATCH_MS));
    return (1000 * (answers() - before)) / ms;
  });
}

/** BENCH_AGAINST names the `belay.js` of a build to compare with, which then takes turns with this one. */
export async function* decisions(scale) {
  const count = DECIDING * scale;
  const row = { measure: `Decisions read by ${count} sessions`, unit: 'a second' };
  const other = process.env.BENCH_AGAINST;
  if (!other) return yield { ...row, value: await decisionsASecond(count), atLeast: 2000 };
  const [ours, theirs] = [[], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    ours.push(await decisionsASecond(count));
    theirs.push(await decisionsASecond(count, resolve(other)));
  }
  const baseline = ['the other build', quantile(theirs, 0.5)];
  yield { ...row, value: quantile(ours, 0.5), baseline, atLeastTimes: 1.5 };
}
