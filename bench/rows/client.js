import { execFileSync } from 'node:child_process';
import { MAIN } from '../../scripts/set-up.js';
import { quantile, timed, until, withServer } from '../stage.js';
import { withFinishedRuns } from './journal.js';
import { launchMany } from './sessions.js';

const REPEATS = 21;

export async function* client(scale) {
  const prompts = 10 * scale;
  const [bare, listing] = await withServer(await withFinishedRuns(100 * scale), async (server) => {
    await launchMany(server, prompts, prompts, 'read -p "Go on? [y/N] "');
    await until(async () => (await server.api('/api/prompts')).length === prompts);
    const commands = [
      ['-e', '0'],
      [MAIN, 'prompts'],
    ];
    const times = commands.map(() => []);
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      for (const [at, args] of commands.entries())
        times[at].push(await timed(() => execFileSync(process.execPath, args, { env: server.env })));
    }
    return times.map((each) => quantile(each, 0.5));
  });
  yield {
    measure: `\`belay prompts\` with ${prompts} waiting`,
    unit: 'ms',
    value: listing,
    baseline: ['`node -e 0`', bare],
    atMostTimes: 3,
  };
}
