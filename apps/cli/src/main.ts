#!/usr/bin/env node
import { describeError } from '#platform/errors';
import { reportFailure } from './output/report-failure.js';
import { programFor } from './program.js';

// A reader that leaves early, such as `head`, ends the command quietly. One that must go on adds its own listener.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (process.stdout.listenerCount('error') > 1) return;
  if (error.code === 'EPIPE' || error.code === 'EIO') process.exit();
  process.stderr.write(`belay: The output cannot be written: ${describeError(error)}\n`);
  process.exit(1);
});
process.stderr.on('error', () => undefined);

const args = process.argv.slice(2);
try {
  await (await programFor(args)).parseAsync(args, { from: 'user' });
} catch (error) {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  process.exitCode = await reportFailure(error, own.includes('--json'));
}

// A process that ran a server still has timers and sockets, so it exits explicitly once its output is flushed.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit();
