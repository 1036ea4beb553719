// Times the real Claude Code against a scripted model, with and without Belay. It must run where only loopback exists.
import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MAIN } from '../scripts/set-up.js';
import { scratch, timed, withServer } from './stage.js';

register('./typescript-loader.js', import.meta.url);
const { startAnthropicModel } = await import('../test/support/models/anthropic.ts');
const { prepareClaude } = await import('../test/support/real-agent.ts');

const [steps, repeats] = process.argv.slice(2).map(Number);
const model = await startAnthropicModel(Array.from({ length: steps }, (_, step) => ({ shell: `touch step-${step}` })));
const config = join(scratch(), 'config.json');
writeFileSync(
  config,
  JSON.stringify({ policies: { rules: [{ name: 'steps', match: { commands: ['touch *'] }, action: 'allow' }] } }),
);

async function job(wrapper, flags) {
  const { argv, cwd, env, remove } = prepareClaude(model);
  const [program, ...args] = [...wrapper, ...argv, ...flags, '-p', 'Go on.'];
  const ms = await timed(() => {
    const running = promisify(execFile)(program, args, { cwd, env });
    running.child.stdin.end();
    return running;
  });
  const done = readdirSync(cwd).filter((name) => name.startsWith('step-')).length;
  remove();
  if (done !== steps) throw new Error(`Only ${done} of ${steps} steps ran.`);
  return ms;
}

const belay = (data) => [process.execPath, MAIN, 'run', '--data', data, '--config', config, '--'];
const ALLOWING = ['--permission-mode=manual', '--allowedTools=Bash'];
const times = { bare: [], served: [], asking: [], alone: [] };
await withServer({}, async ({ env }) => {
  for (let repeat = 0; repeat < repeats; repeat++) {
    times.bare.push(await job([], ALLOWING));
    times.served.push(await job(belay(env.BELAY_DATA), ALLOWING));
    times.asking.push(await job(belay(env.BELAY_DATA), []));
    times.alone.push(await job(belay(join(scratch(), 'data')), ALLOWING));
  }
});
await model.close();
console.log(JSON.stringify(times));
