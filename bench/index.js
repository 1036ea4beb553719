// Measures each row beside its baseline, and prints a Markdown table. usage: npm run bench -- [--scale N] [ROW...]
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { installAndBuild, main } from '../scripts/set-up.js';

const shown = (number) => Number(number.toPrecision(3)).toLocaleString('en');

function lineOf({ measure, unit, value, baseline: [against, base] = [], atMost, atLeast, atMostTimes, atLeastTimes }) {
  const ratio = value / base;
  const [target, holds] = [
    atMost && [`at most ${shown(atMost)}`, value <= atMost],
    atLeast && [`at least ${shown(atLeast)}`, value >= atLeast],
    atMostTimes && [`at most ${atMostTimes}×`, ratio <= atMostTimes],
    atLeastTimes && [`at least ${atLeastTimes}×`, ratio >= atLeastTimes],
  ].find(Boolean) ?? ['', true];
  const comparison = against ? [`${shown(base)}, ${against}`, `${ratio.toFixed(2)}×`] : ['', ''];
  return `| ${[measure, `${shown(value)} ${unit}`, ...comparison, holds ? target : `${target}: **missed**`].join(' | ')} |`;
}

await main(async () => {
  installAndBuild();
  const modules = [
    'latency',
    'output',
    'bystander',
    'recording',
    'sessions',
    'keeper',
    'journal',
    'client',
    'terminal',
    'search',
    'headless',
    'snapshots',
    'swaps',
    'sandbox',
    'proxy',
    'soak',
  ].map((name) => import(`./rows/${name}.js`));
  const {
    latency,
    output,
    flood,
    bystander,
    recording,
    waiting,
    launches,
    takeover,
    decisions,
    verify,
    recovery,
    client,
    echo,
    start,
    search,
    headless,
    sandbox,
    proxy,
    snapshots,
    soak,
    swaps,
  } = Object.assign({}, ...(await Promise.all(modules)));
  const scalable = { waiting, decisions, verify, recovery, client, search };
  const usual = {
    latency,
    output,
    flood,
    bystander,
    recording,
    ...scalable,
    launches,
    takeover,
    echo,
    start,
    headless,
    sandbox,
    proxy,
    snapshots,
  };
  const rows = { ...usual, soak, swaps };

  const { values, positionals } = parseArgs({
    options: { scale: { type: 'string', default: '1' } },
    allowPositionals: true,
  });
  const scale = Number(values.scale);
  const unknown = positionals.find((name) => !Object.hasOwn(rows, name));
  if (unknown !== undefined)
    throw new Error(`There is no row "${unknown}". There are: ${Object.keys(rows).join(', ')}.`);
  if (!Number.isInteger(scale) || scale < 1) throw new Error('--scale takes a whole number, such as 10.');

  console.log(
    `${availableParallelism()} cores, Node ${process.version}, load ${loadavg()[0].toFixed(1)} before the start\n`,
  );
  console.log('| Measure | Belay | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |');
  for (const name of positionals.length > 0 ? positionals : Object.keys(scale > 1 ? scalable : usual)) {
    for await (const row of rows[name](scale)) console.log(lineOf(row));
  }
});
