import { type Command, InvalidArgumentError, Option } from 'commander';
import { PARAM_NAME } from '#domain/run/plans/params';
import { promptTimeout, settingsOf, withReportOptions } from '../options.js';

type Params = Readonly<Record<string, string>>;

interface RunFlags {
  param?: Params;
  yes?: true;
  detach?: true;
  promptTimeout?: number;
  export?: string;
  summary?: string;
}

const plans = () => import('./plans.js');
const running = () => import('./run-plan.js');
const RUN = "a run's id or `last`, or a plan's file or name for its latest run here";

export function addPlanCommands(program: Command): void {
  const plan = program.command('plan').description('run a graph of agent and command tasks as one supervised run');

  withRunOptions(plan.command('run'))
    .description('show what will run, ask once if it can write, and run it. Exits 4 if it does not complete')
    .argument('<plan>', "a file, or a saved plan's name")
    .action(async (file: string, flags: RunFlags, command: Command) => {
      process.exitCode = await (await running()).runPlan(settingsOf(command), file, optionsOf(flags));
    });
  for (const [name, how, what] of [
    ['resume', 'resumes', 'run the tasks of an ended run that did not succeed, or have changed since'],
    ['restart', 'restarts', "run all of an ended run's plan again"],
  ] as const) {
    withRunOptions(plan.command(name))
      .description(what)
      .argument('[run]', RUN, 'last')
      .action(async (run: string, flags: RunFlags, command: Command) => {
        process.exitCode = await (await running()).runPlanAgain(settingsOf(command), how, run, optionsOf(flags));
      });
  }
  for (const [action, what] of [
    ['pause', 'start no new task, and let the running ones carry on'],
    ['unpause', 'let a paused plan go on'],
    ['stop', 'cancel a plan run, with its running and waiting tasks'],
  ] as const) {
    plan
      .command(action)
      .description(what)
      .argument('[run]', RUN, 'last')
      .action(async (run: string, _flags: object, command: Command) =>
        (await plans()).controlPlan(settingsOf(command), run, action),
      );
  }
  plan
    .command('show')
    .description("show a run's report, or what a plan would run")
    .argument('[run-or-plan]', "a run's id or `last`, or a plan's file or name", 'last')
    .addOption(paramOption())
    .option('--follow', 'show its progress until it ends, and exit as `plan run` would')
    .action(
      async (run: string, { param = {}, follow = false }: { param?: Params; follow?: boolean }, command: Command) => {
        process.exitCode = await (await plans()).showPlan(settingsOf(command), run, param, follow);
      },
    );
  plan
    .command('save')
    .description("keep a plan under a name, in this folder's .belay/plans")
    .argument('<file>')
    .option('--name <name>', "the name to save it under (default: the plan's own)")
    .option('--user', 'keep it beside your config instead, for every project')
    .option('--replace', 'replace a saved plan of that name')
    .action(async (file: string, flags: object, command: Command) =>
      (await plans()).savePlanFile(settingsOf(command), file, flags),
    );
  plan
    .command('list')
    .description('list the saved plans')
    .action(async (_flags: object, command: Command) => (await plans()).listPlans(settingsOf(command)));
}

function withRunOptions(command: Command): Command {
  return withReportOptions(command)
    .addOption(paramOption())
    .option('-y, --yes', 'approve the plan without being asked')
    .option('--detach', 'print the id of the run and return at once')
    .option('--prompt-timeout <duration>', 'stop the plan if a prompt waits longer, such as 90s or 10m', promptTimeout);
}

function optionsOf({ param = {}, yes, detach, promptTimeout: promptTimeoutMs, ...files }: RunFlags) {
  return { params: param, yes: yes ?? false, detach: detach ?? false, promptTimeoutMs, files };
}

function paramOption(): Option {
  return new Option(
    '--param <name=value>',
    'fills ${name} in prompts, and is an environment variable of commands; may be repeated',
  ).argParser((text, earlier: Params | undefined) => {
    const [name = '', ...value] = text.split('=');
    if (value.length === 0 || !PARAM_NAME.test(name)) throw new InvalidArgumentError('It must look like version=1.2.');
    return { ...earlier, [name]: value.join('=') };
  });
}
