import { type Command, type CommanderError, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '#config/duration';
import { isJobRunner, JOB_RUNNER_PREFIX, LABEL, RUNNER_ID } from '#contracts/messages/runner-ids';
import { DEFAULT_PREFIX } from '#contracts/subjects';
import { DataFolder } from '#platform/data-folder';
import { Failure } from '#platform/failure';
import { readSecretFile } from '#platform/secret-file';
import type { Settings } from '../client/settings.js';

export const RUN_ARGUMENT = 'an id, a unique prefix or `last`';
export const RUN_OR_FILE = 'an id, a unique prefix, `last`, or an exported file';

export const TEXT_ARGUMENT = 'one line; if left out, it is read from stdin, and on a terminal not shown';

export function addCommonOptions(program: Command): void {
  program
    .option(
      '--data <dir>',
      "the folder with the journal, and the server's address and token (env: BELAY_DATA, default: ~/.local/state/belay)",
    )
    .option('--config <file>', 'the policy and the agents (env: BELAY_CONFIG, default: ~/.config/belay/config.yaml)')
    .option(
      '--url <url>',
      "a server other than the data folder's, whose token is in BELAY_TOKEN (env: BELAY_URL)",
      httpUrl,
    )
    .option('--json', 'print JSON Lines');
}

/** Takes the settings, the command's arguments and then its flags. It may give an exit code, or false for exit code 1. */
type Handler = (settings: Settings, ...given: never[]) => unknown;

/** An action that loads its handler only when it runs. Commands that share one put what differs before their arguments. */
export function handledBy(load: () => Promise<Handler>, ...variant: string[]) {
  return async function (this: Command): Promise<void> {
    const handler = await load();
    const given: unknown[] = [...variant, ...(this.processedArgs as unknown[]), this.opts()];
    const result = await handler(settingsOf(this.optsWithGlobals()), ...(given as never[]));
    if (result === false) process.exitCode = 1;
    else if (typeof result === 'number') process.exitCode = result;
  };
}

type CommonFlags = Partial<Record<'data' | 'config' | 'url' | 'natsFile', string>> & { json?: true };

function settingsOf({ data, config, url, json, natsFile }: CommonFlags): Settings {
  const { BELAY_URL, BELAY_NATS, BELAY_NATS_FILE } = process.env;
  const [namedBy, file] = natsFile ? ['--nats-file', natsFile] : ['BELAY_NATS_FILE', BELAY_NATS_FILE];
  return {
    data: new DataFolder(data, process.env),
    config,
    url: url ?? (BELAY_URL ? httpUrl(BELAY_URL) : undefined),
    nats: file ? readSecretFile(namedBy, file) : BELAY_NATS,
    json: json ?? false,
  };
}

export function runOption(): Option {
  return new Option('--run <run>', 'which run, if several live ones have an agent of that name');
}

export function natsFileOption(): Option {
  return new Option('--nats-file <file>', 'a file that holds the NATS URL, or - for stdin (env: BELAY_NATS_FILE)');
}

export function prefixOption(): Option {
  return new Option('--prefix <prefix>', 'what NATS subjects begin with')
    .default(DEFAULT_PREFIX)
    .argParser((prefix) => {
      if (/^[\w-]+(\.[\w-]+)*$/.test(prefix)) return prefix;
      throw new Failure('usage', '--prefix takes letters, digits, "_" and "-", in words joined by dots.');
    });
}

export function runnerId(text: string): string {
  if (RUNNER_ID.test(text) && !isJobRunner(text)) return text;
  throw new InvalidArgumentError(
    `A runner's id takes letters, digits, "_" and "-", and may not begin with "${JOB_RUNNER_PREFIX}".`,
  );
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `It must be a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ' up'}.`,
    );
  };
}

/** Parses to milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined || ms > Number.MAX_SAFE_INTEGER)
    throw new InvalidArgumentError('It must be a duration such as 90s, 1h30m or 7d.');
  return Math.ceil(ms);
}

/** Ids are pasted, so stray spaces and capitals are forgiven. */
export function id(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It is blank.');
  return text.trim().toLowerCase();
}

/** The flag may be repeated, and each use adds to the list. */
export function labels(text: string, earlier: readonly string[] = []): string[] {
  const added = text
    .split(',')
    .map((label) => label.trim())
    .filter(Boolean);
  if (added.every((label) => LABEL.test(label))) return [...earlier, ...added];
  throw new InvalidArgumentError('A label is up to 64 letters, digits and _.:=/-.');
}

function httpUrl(text: string): string {
  if (URL.canParse(text) && /^https?:$/.test(new URL(text).protocol)) return new URL(text).origin;
  throw new InvalidArgumentError("A server's URL must look like http://127.0.0.1:7420.");
}

/** In milliseconds, and at least 1, since the API takes no 0. */
export function promptTimeout(text: string): number {
  return Math.max(1, duration(text));
}

/** Commander's own message quotes the unknown option, which for a command that takes text may be a password. */
export function hideUnknownOption(error: CommanderError): never {
  if (error.code !== 'commander.unknownOption') throw error;
  throw new Failure('usage', 'An option is not known. Text that begins with "-" goes after "--", or on stdin.');
}

/** The flags for the files that a job leaves behind. */
export function withReportOptions(command: Command): Command {
  const report = (flag: string, description: string) => new Option(flag, description).conflicts('detach');
  return command
    .addOption(report('--export <file>', 'write the run with its recordings to this file, however it ends'))
    .addOption(report('--summary <file>', 'append a Markdown summary to this file, however the run ends'));
}
