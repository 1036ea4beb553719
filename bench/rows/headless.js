import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { findIsolation } from '../../scripts/isolation.js';
import { installAgents } from '../../scripts/set-up.js';
import { quantile } from '../stage.js';

const CHILD = fileURLToPath(new URL('../headless-child.js', import.meta.url));
const STEPS = 40;
const REPEATS = 15;

export function* headless() {
  installAgents();
  const isolation = findIsolation();
  if (!isolation) throw new Error('The real agent runs only in a network namespace, which takes unshare and ip.');
  const [program, ...args] = [...isolation, process.execPath, CHILD, `${STEPS}`, `${REPEATS}`];
  const { bare, served, asking, alone } = JSON.parse(
    execFileSync(program, args, { stdio: ['ignore', 'pipe', 'inherit'] }),
  );
  const row = (measure, times) => ({
    measure,
    unit: 'ms',
    value: quantile(times, 0.5),
    baseline: ['without Belay', quantile(bare, 0.5)],
    atMostTimes: 1.5,
  });
  yield row(`${STEPS} allowed steps of \`claude -p\`, beside a server`, served);
  yield row('The same without `--allowedTools`, so that Claude also asks about each', asking);
  yield row('The first with no server up', alone);
}
