import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '#config/duration';
import type { ChainEnd } from '#journal';
import { Failure } from '#platform/failure';
import { duration, RUN_OR_FILE, settingsOf } from '../options.js';
import type { Moment, ReplayOptions } from './replay.js';
import type { VerifyOptions } from './verify.js';

export function addHistoryCommands(program: Command): void {
  program
    .command('replay')
    .description('show a run as a timeline, or as it stood at any moment')
    .argument('<run>', RUN_OR_FILE)
    .option('--at <moment>', "an event's seq, an ISO 8601 time, or a time from the start such as +90s", moment)
    .option('--screen <agent>', "print that agent's screen as text")
    .addOption(
      new Option('--html <file>', 'write one page that plays the terminals and decisions together').conflicts([
        'at',
        'screen',
      ]),
    )
    .action(async (run: string, { html, ...options }: ReplayOptions & { html?: string }, command: Command) => {
      if (html === undefined) await (await import('./replay.js')).replayRun(settingsOf(command), run, options);
      else await (await import('./replay-page.js')).writeReplayPage(settingsOf(command), run, html);
    });

  program
    .command('forensics')
    .description('explain each write that may not have reached its agent, or the one named')
    .argument('[run]', `${RUN_OR_FILE}; or a delivery (default: all runs)`)
    .argument('[delivery]', 'one delivery of that run or file')
    .action(async (source: string | undefined, delivery: string | undefined, _flags: object, command: Command) => {
      const { forensics } = await import('./forensics.js');
      if (!(await forensics(settingsOf(command), source, delivery))) process.exitCode = 1;
    });

  program
    .command('verify')
    .description("check a run's hash chain, rules, seal and recordings")
    .argument('[run]', `${RUN_OR_FILE} (default: all runs)`)
    .option('--key <key>', 'require the seal of this public key: a seal.pub file, or the key as `verify` prints it')
    .option(
      '--head <seq:hash>',
      'require that the chain passes through this head, as an earlier `verify` printed it',
      head,
    )
    .action(async (run: string | undefined, options: VerifyOptions, command: Command) => {
      if (options.head && run === undefined)
        throw new Failure('usage', '--head applies to one run. Name that run too.');
      if (!(await (await import('./verify.js')).verify(settingsOf(command), run, options))) process.exitCode = 1;
    });

  program
    .command('export')
    .description('write a run with its recordings as one file')
    .argument('<run>', 'an id, a unique prefix or `last`')
    .requiredOption('--out <file>', 'where to write it, or - for stdout')
    .action(async (run: string, { out }: { out: string }, command: Command) => {
      await (await import('./export.js')).exportRun(settingsOf(command), run, out);
    });

  program
    .command('prune')
    .description('remove old runs that have ended, with their recordings')
    .requiredOption('--older-than <duration>', 'how long since their last event, such as 90d', duration)
    .option('--dry-run', 'only list them')
    .action(async ({ olderThan, dryRun }: { olderThan: number; dryRun?: true }, command: Command) => {
      const { prune } = await import('./prune.js');
      if (!(await prune(settingsOf(command), olderThan, dryRun ?? false))) process.exitCode = 1;
    });
}

function moment(given: string): Moment {
  const text = given.trim();
  if (/^0*[1-9]\d*$/.test(text)) return { seq: Number(text) };
  const afterStartMs = text.startsWith('+') ? parseDuration(text.slice(1)) : undefined;
  if (afterStartMs !== undefined) return { afterStartMs };
  // Any other way to write a date is ambiguous.
  const time = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/i.test(text) ? Date.parse(text.toUpperCase().replace(' ', 'T')) : NaN;
  if (!Number.isNaN(time) && isInTheCalendar(text.slice(0, 10))) return { time };
  throw new InvalidArgumentError('It must be a seq from 1, a time such as 2030-01-31T09:30:00Z, or +90s.');
}

/** `Date` would take 31 February for a day in March. */
function isInTheCalendar(day: string): boolean {
  return new Date(day).toISOString().startsWith(day);
}

function head(text: string): ChainEnd {
  const [, seq, hash] = /^([1-9]\d*):([0-9a-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (hash === undefined) throw new InvalidArgumentError('It must be a seq, a colon and 64 hex digits.');
  return { seq: Number(seq), hash };
}
