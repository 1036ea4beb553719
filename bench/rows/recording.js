import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { MAIN } from '../../scripts/set-up.js';
import { quantile, scratch, timed, withServer } from '../stage.js';
import { colouredLog } from './output.js';

const LOG_MEGABYTES = 10;
const REPEATS = 5;
const HEAP_MIB = 64;
const PRINTS_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Records so much output, and opens the screen at the end of its middle segment. */
async function middleScreen(file, megabytes) {
  const data = join(scratch(), 'data');
  const argv = ['sh', '-c', `for _ in $(seq ${megabytes / LOG_MEGABYTES}); do cat "$0"; done`, file];
  const runId = await withServer({ data }, async ({ launch, ended }) => {
    const launched = await launch({}, { argv });
    await ended(launched);
    return launched;
  });
  const options = { env: { HOME: data }, encoding: 'utf8' };
  const events = execFileSync(process.execPath, [MAIN, 'events', runId, '--json', '--data', data], options)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const dataOf = (wanted) => events.flatMap(({ type, data: each }) => (type === wanted ? each : []));
  if (dataOf('RecordingFinished')[0].truncated) throw new Error('The recording is not whole.');
  const segments = dataOf('RecordingSegmentClosed');
  const at = dataOf('ProcessStarted')[0].recording.startedAt + segments[segments.length >> 1].segment.untilMs - 1;
  const replay = ['replay', runId, '--screen', 'sh', '--at', new Date(at).toISOString(), '--data', data];
  const flags = [`--max-old-space-size=${HEAP_MIB}`, '--import', PRINTS_PEAK];
  const [times, peaks] = [[], []];
  const open = () => {
    const { stdout, stderr } = spawnSync(process.execPath, [...flags, MAIN, ...replay], options);
    if (!stdout.includes('Compiling')) throw new Error(`There is no screen: ${stderr}`);
    peaks.push(Number(stderr) / 1024);
  };
  for (let repeat = 0; repeat < REPEATS; repeat++) times.push(await timed(open));
  return { ms: quantile(times, 0.5), megabytes: Math.max(...peaks) };
}

export async function* recording() {
  const { file } = colouredLog(LOG_MEGABYTES);
  const [usual, large] = [await middleScreen(file, 100), await middleScreen(file, 1000)];
  const measure = 'A screen from the middle of a 1 GB recording';
  yield { measure, unit: 'ms', value: large.ms, baseline: ['of 100 MB', usual.ms], atMost: 1000 };
  yield { measure: 'Its peak memory', unit: 'MB', value: large.megabytes, baseline: ['of 100 MB', usual.megabytes] };
}
