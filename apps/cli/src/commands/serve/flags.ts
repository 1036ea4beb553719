import { type Command, Option } from 'commander';
import { MAIN_RUNNER } from '#domain/ids';
import { SERVICE_NAMES } from '#contracts/service-names';
import { labels, natsFileOption, prefixOption, runnerId, wholeNumber, handledBy } from '../options.js';

const DEFAULT_PORT = 7420;

const SERVICE_JOBS = {
  runner: 'run the agents, each in a terminal',
  supervisor: 'decide what to do about each prompt, and write the journal',
  gateway: 'serve the HTTP API and the web app',
  projector: 'answer queries from the journal, and send notifications',
};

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
    .addOption(
      new Option(
        '--restart',
        'restart the server that is up, as the build and the config are now, and leave its agents running',
      ).conflicts(['port', 'split', 'nats', 'prefix']),
    )
    .addOption(new Option('--background').hideHelp())
    .action(handledBy(async () => (await import('./up.js')).up));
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
      .action(handledBy(async () => (await import('./service.js')).runService, name));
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
