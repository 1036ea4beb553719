#!/usr/bin/env node
import { reportFailure } from './output/report-failure.js';
import { programFor } from './program.js';

// A reader that has seen enough, such as `head`, is no error. A command that must go on adds a listener of its own.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (process.stdout.listenerCount('error') > 1) return;
  if (error.code === 'EPIPE' || error.code === 'EIO') process.exit();
  process.stderr.write(`belay: The output cannot be written: ${error.message}\n`);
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

// A process that served still has timers and sockets, so it exits by hand once its output has left.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit();
