import { type Command, Option } from 'commander';
import { MAIN_RUNNER } from '#domain/ids';
import { SERVICE_NAMES } from '#contracts/service-names';
import { parseAddress } from '#journal/jetstream/address';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import { labels, natsFileOption, prefixOption, runnerId, settingsOf, wholeNumber } from '../options.js';

const DEFAULT_PORT = 7420;

const SERVICE_JOBS = {
  runner: 'run the agents, each in a terminal',
  supervisor: 'decide what to do about each prompt, and write the journal',
  gateway: 'serve the HTTP API and the web app',
  projector: 'answer queries from the journal, and send notifications',
};

interface ServiceFlags {
  nats?: string;
  prefix: string;
  port?: number;
  healthPort?: number;
  healthHost: string;
  id?: string;
  label?: string[];
  capacity?: number;
}

export function addUpCommand(program: Command): void {
  program
    .command('up')
    .summary("start a server, and the config's agents")
    .description(
      "Run a server in the foreground, and start the config's agents as a run. SIGTERM or Ctrl-C ends all runs.",
    )
    .addOption(portOption())
    .addOption(
      new Option(
        '--split',
        'run each service as its own process over a private nats-server (NATS_SERVER, else PATH)',
      ).conflicts('nats'),
    )
    .option('--nats <url>', 'run each service as its own process over a NATS server of your own')
    .addOption(prefixOption())
    .addOption(new Option('--background').hideHelp())
    .action(
      async (
        flags: { port: number; prefix: string; nats?: string; split?: true; background?: true },
        command: Command,
      ) => {
        const { port, prefix, split = false, background = false } = flags;
        const nats = flags.nats === undefined ? undefined : natsUrl(flags.nats);
        const { up } = await import('./up.js');
        await up(
          { ...settingsOf(command), ...(nats !== undefined && { nats }) },
          { port, prefix, nats, split, background },
        );
      },
    );
}

export function addServiceCommands(program: Command): void {
  for (const name of SERVICE_NAMES) {
    const service = program
      .command(name)
      .description(SERVICE_JOBS[name])
      .addOption(new Option('--nats <url>', 'the NATS server (env: BELAY_NATS)').conflicts('natsFile'))
      .addOption(natsFileOption())
      .addOption(
        new Option('--health-port <port>', 'serve /health and /ready on this port')
          .env('BELAY_HEALTH_PORT')
          .argParser(wholeNumber(1, 65_535)),
      )
      .addOption(
        new Option('--health-host <address>', 'the address that --health-port listens on')
          .env('BELAY_HEALTH_HOST')
          .default('127.0.0.1'),
      )
      .addOption(prefixOption())
      .action(
        async ({ prefix, port = 0, id = MAIN_RUNNER, label, capacity, ...flags }: ServiceFlags, command: Command) => {
          const settings = settingsOf(command);
          const named = flags.nats ?? settings.nats;
          if (!named)
            throw new Failure('usage', `The ${name} needs a NATS server. Name it with --nats or --nats-file.`);
          const nats = natsUrl(named);
          const { runService } = await import('./service.js');
          await runService({ ...settings, nats }, name, {
            nats: { url: nats, prefix },
            port,
            health: flags.healthPort === undefined ? undefined : { host: flags.healthHost, port: flags.healthPort },
            runnerId: id,
            labels: label,
            capacity,
          });
        },
      );
    if (name === 'gateway') service.addOption(portOption());
    if (name === 'runner') addRunnerOptions(service);
  }
}

function addRunnerOptions(runner: Command): void {
  runner
    .addOption(
      new Option('--id <id>', `its name, which must be unique and the same after a restart (default: ${MAIN_RUNNER})`)
        .env('BELAY_RUNNER_ID')
        .argParser(runnerId),
    )
    .addOption(
      new Option('--label <labels>', 'what it offers, such as gpu,linux').env('BELAY_RUNNER_LABELS').argParser(labels),
    )
    .addOption(
      new Option('--capacity <agents>', 'how many agents it runs at once (default: any number)')
        .env('BELAY_RUNNER_CAPACITY')
        .argParser(wholeNumber(0)),
    );
}

function portOption(): Option {
  return new Option('--port <port>', 'the port, or 0 to pick one')
    .argParser(wholeNumber(0, 65_535))
    .default(DEFAULT_PORT);
}

/** The error does not quote the URL, which may hold a password. */
function natsUrl(text: string): string {
  const url = text.includes('://') ? text : `nats://${text}`;
  try {
    parseAddress(url);
    return url;
  } catch (error) {
    throw new Failure('usage', `--nats must look like nats://user:password@127.0.0.1:4222. ${describeError(error)}`);
  }
}
