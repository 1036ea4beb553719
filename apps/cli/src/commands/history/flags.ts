import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '#config/duration';
import { PROMPT_KINDS } from '#domain/question';
import { ACTION_VERDICTS } from '#domain/run/model/action';
import { USAGE_GROUPS } from '#domain/run/model/usage';
import type { ChainEnd } from '#journal';
import { duration, RUN_OR_FILE, handledBy, RUN_ARGUMENT, wholeNumber } from '../options.js';
import { searchText, withPeriod } from '../search-options.js';
import { isoTime } from '../times.js';
import type { Moment } from './replay.js';

export function addHistoryCommands(program: Command): void {
  withPeriod(program.command('actions'))
    .description('list what agents did or tried, asked or not')
    .argument('[run]', `${RUN_OR_FILE} (default: all runs)`)
    .option('--match <text>', 'only those whose subject has this text, in any case', searchText)
    .option('--file <path>', 'only those that name this file or folder, by whatever path', searchText)
    .option('--dir <path>', 'only those of agents that worked in this folder or project', searchText)
    .addOption(new Option('--kind <kind>', 'only those of this kind').choices(PROMPT_KINDS))
    .addOption(new Option('--verdict <verdict>', 'only those with this verdict').choices(ACTION_VERDICTS))
    .option('--by <name>', 'only those that this person answered, or `policy`', searchText)
    .option('--rule <name>', 'only those that this rule decided, or asked a person about', searchText)
    .option('--agent <agent>', "only this agent's", searchText)
    .option('--csv', 'print CSV in which a spreadsheet will run no formula')
    .option('--limit <n>', 'only the latest so many (default: all)', wholeNumber(0))
    .action(handledBy(async () => (await import('./actions.js')).listActions));

  withPeriod(program.command('usage'))
    .description('show the tokens that agents spent, and their estimated cost')
    .argument('[run]', `${RUN_OR_FILE} (default: all runs)`)
    .addOption(
      new Option('--by <group>', 'what each row is (default: run, or for one run agent)').choices(USAGE_GROUPS),
    )
    .action(handledBy(async () => (await import('./usage.js')).showUsage));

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
    .action(handledBy(async () => (await import('./replay.js')).replayRun));

  program
    .command('diff')
    .description("print what changed in a run's git repository, as a patch")
    .argument('<run>', RUN_OR_FILE)
    .option('--stat', 'only list the files, with their added and removed lines')
    .action(handledBy(async () => (await import('./diff.js')).showDiff));

  program
    .command('forensics')
    .description('explain each write that may not have reached its agent, or the one named')
    .argument('[run]', `${RUN_OR_FILE}; or a delivery (default: all runs)`)
    .argument('[delivery]', 'one delivery of that run or file')
    .action(handledBy(async () => (await import('./forensics.js')).forensics));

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
    .action(handledBy(async () => (await import('./verify.js')).verify));

  program
    .command('export')
    .description('write a run with its recordings as one file')
    .argument('<run>', RUN_ARGUMENT)
    .requiredOption('--out <file>', 'where to write it, or - for stdout')
    .option('--cast <agent>', "write only that agent's terminal, or a recording by its name, for asciinema")
    .action(handledBy(async () => (await import('./export.js')).exportRun));

  program
    .command('prune')
    .description('remove old runs that have ended, with their recordings')
    .requiredOption('--older-than <duration>', 'how long since their last event, such as 90d', duration)
    .option('--dry-run', 'only list them')
    .action(handledBy(async () => (await import('./prune.js')).prune));

  program
    .command('custody')
    .description('list who exported, backed up or pruned runs, and when')
    .argument('[run]', "a run's id, or the start of it (default: all)")
    .action(handledBy(async () => (await import('./custody.js')).showCustody));
}

function moment(given: string): Moment {
  const text = given.trim();
  if (/^0*[1-9]\d*$/.test(text)) return { seq: Number(text) };
  const afterStartMs = text.startsWith('+') ? parseDuration(text.slice(1)) : undefined;
  if (afterStartMs !== undefined) return { afterStartMs };
  const time = isoTime(text);
  if (time !== undefined) return { time };
  throw new InvalidArgumentError('It must be a seq from 1, a time such as 2030-01-31T09:30:00Z, or +90s.');
}

function head(text: string): ChainEnd {
  const [, seq, hash] = /^([1-9]\d*):([0-9a-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (hash === undefined) throw new InvalidArgumentError('It must be a seq, a colon and 64 hex digits.');
  return { seq: Number(seq), hash };
}
