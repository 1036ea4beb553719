import { type Command, Option } from 'commander';
import { MAIN_RUNNER } from '#contracts/messages/runner-ids';
import { SERVICE_NAMES } from '#contracts/service-names';
import { ADAPTER_NAMES, type AdapterName } from '#agents/registry';
import { parseAddress } from '#journal/jetstream/address';
import { describeError } from '#platform/errors';
import { Failure } from '#platform/failure';
import {
  duration,
  labels,
  natsFileOption,
  prefixOption,
  runnerId,
  settingsOf,
  withReportOptions,
  wholeNumber,
} from '../options.js';

const DEFAULT_PORT = 7420;

const SERVICE_JOBS = {
  runner: 'own the terminals and processes',
  supervisor: 'decide, and write the journal',
  gateway: 'take requests over HTTP',
  projector: 'fold the journal into views',
};

interface RunFlags {
  name?: string;
  adapter?: AdapterName;
  label?: string[];
  detach?: true;
  promptTimeout?: number;
  export?: string;
  summary?: string;
}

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

export function addRunCommands(program: Command): void {
  withReportOptions(program.command('run'))
    .summary('supervise one command')
    .description(
      'Supervise one command as a new run, in this directory and environment. Shows its terminal, and exits with its exit code. Ctrl-] detaches.',
    )
    .usage('[options] -- COMMAND...')
    .argument('<command...>', 'the program and its arguments')
    .option('--name <agent>', "the agent's name (default: the program's)")
    .addOption(
      new Option('--adapter <adapter>', "how to read its prompts (default: by the program's name)").choices(
        ADAPTER_NAMES,
      ),
    )
    .option('--label <labels>', 'what its runner must have, such as gpu,linux', labels)
    .option('--detach', 'print the id of the run and return at once')
    .option(
      '--prompt-timeout <duration>',
      'end the run with exit code 1 if a prompt waits longer, such as 90s or 10m',
      duration,
    )
    .action(async (argv: string[], flags: RunFlags, command: Command) => {
      const { name, adapter, label, detach, promptTimeout } = flags;
      const promptTimeoutMs = promptTimeout === undefined ? undefined : Math.max(1, promptTimeout);
      const { run } = await import('../run/run.js');
      process.exitCode = await run(
        settingsOf(command),
        { argv, name, adapter, labels: label },
        { detach: detach ?? false, promptTimeoutMs, files: { export: flags.export, summary: flags.summary } },
      );
    });

  program
    .command('up')
    .summary("serve, and start the config's agents")
    .description("Serve in the foreground, and start the config's agents as a run. SIGTERM or Ctrl-C ends all runs.")
    .addOption(portOption())
    .addOption(
      new Option(
        '--split',
        'run each service as its own process over a private nats-server (NATS_SERVER, else PATH)',
      ).conflicts('nats'),
    )
    .option('--nats <url>', 'the same, over a NATS server of your own')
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

  program
    .command('demo')
    .description('try Belay on ordinary programs in a scratch folder')
    .action(async (_flags: object, command: Command) => {
      const { demo } = await import('../run/demo.js');
      process.exitCode = await demo(settingsOf(command));
    });
}

export function addServiceCommands(program: Command): void {
  for (const name of SERVICE_NAMES) {
    const service = program
      .command(name)
      .description(SERVICE_JOBS[name])
      .addOption(new Option('--nats <url>', 'the NATS server (env: BELAY_NATS)').conflicts('natsFile'))
      .addOption(natsFileOption())
      .addOption(
        new Option('--health-port <port>', 'serve /health and /ready there')
          .env('BELAY_HEALTH_PORT')
          .argParser(wholeNumber(1, 65_535)),
      )
      .addOption(
        new Option('--health-host <address>', 'the address of that port').env('BELAY_HEALTH_HOST').default('127.0.0.1'),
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
      new Option(
        '--id <id>',
        `its name, which must outlast a restart and be no other runner's (default: ${MAIN_RUNNER})`,
      )
        .env('BELAY_RUNNER_ID')
        .argParser(runnerId),
    )
    .addOption(
      new Option('--label <labels>', 'what it offers, such as gpu,linux').env('BELAY_RUNNER_LABELS').argParser(labels),
    )
    .addOption(
      new Option('--capacity <agents>', 'how many agents it takes (default: any number)')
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
