import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ADAPTER_NAMES } from '#agents/registry';
import { quantile, scratch, timed, tmuxSession, tmuxSignal, withServer } from '../stage.js';

const MEGABYTES = 100;
const REPEATS = 3;

export function colouredLog(megabytes) {
  const file = join(scratch(), 'build.log');
  let block = '';
  for (let line = 0; block.length < 1e6; line++) {
    const status = line % 20 ? '\x1b[1;32m   Compiling\x1b[0m' : '\x1b[1;33m     warning\x1b[0m';
    block += `\x1b[2m[${line}/9999]\x1b[0m ${status} \x1b[36msrc/module_${line % 97}/file_${line}.ts\x1b[0m -> dist/file_${line}.js (${line % 900} ms)\n`;
  }
  for (let count = 0; count < megabytes; count++) appendFileSync(file, block);
  return { file, bytes: statSync(file).size };
}

/** What an ACP agent prints is messages to its client, and never reaches a terminal. */
const ADAPTERS = ADAPTER_NAMES.filter((name) => name !== 'acp');

export async function* output() {
  const { file, bytes } = colouredLog(MEGABYTES);
  const rate = async (read) => bytes / 1000 / (await timed(read));
  const inTmux = () => {
    tmuxSession(['cat', file], 'tmux wait-for -S done');
    return tmuxSignal('done');
  };
  const tmuxRates = [];
  const rates = await withServer({}, async ({ launch, ended }) => {
    const under = (config, adapter) => rate(async () => ended(await launch(config, { argv: ['cat', file], adapter })));
    const samples = ADAPTERS.map(() => []);
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      for (const [index, adapter] of ADAPTERS.entries()) {
        if (index % 4 === 0) tmuxRates.push(await rate(inTmux));
        samples[index].push(await under({}, adapter));
      }
    }
    return ADAPTERS.map((adapter, index) => [adapter, quantile(samples[index], 0.5)]);
  });
  const baseline = ['detached tmux', quantile(tmuxRates, 0.5)];
  const [slowest, value] = rates.reduce((worst, each) => (each[1] < worst[1] ? each : worst));
  yield {
    measure: `Output of one session, recorded whole, slowest adapter (${slowest})`,
    unit: 'MB/s',
    value,
    baseline,
    atLeastTimes: 1.5,
  };
}
