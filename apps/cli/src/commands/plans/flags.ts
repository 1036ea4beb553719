import { type Command, InvalidArgumentError, Option } from 'commander';
import { PARAM_NAME } from '#domain/run/plans/params';
import { promptTimeout, withReportOptions, handledBy } from '../options.js';

const RUN = "a run's id or `last`, or a plan's file or name for its latest run here";
const PROFILE = "fill in what the plan leaves unset from one of the config's `plans.profiles`, or `off`";

export function addPlanCommands(program: Command): void {
  const plan = program.command('plan').description('run a graph of agent and command tasks as one supervised run');

  withRunOptions(plan.command('run'))
    .description('show what will run, ask once if it can write, and run it. Exits 4 if it does not complete')
    .argument('<plan>', "a file, or a saved plan's name")
    .action(handledBy(async () => (await import('./run-plan.js')).runPlan));
  for (const [name, how, what] of [
    ['resume', 'resumes', 'run the tasks of an ended run that did not succeed, or have changed since'],
    ['restart', 'restarts', "run all of an ended run's plan again"],
  ] as const) {
    withRunOptions(plan.command(name))
      .description(what)
      .argument('[run]', RUN, 'last')
      .action(handledBy(async () => (await import('./run-plan.js')).runPlanAgain, how));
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
      .action(handledBy(async () => (await import('./plans.js')).controlPlan, action));
  }
  plan
    .command('show')
    .description("show a run's report, or what a plan would run")
    .argument('[run-or-plan]', "a run's id or `last`, or a plan's file or name", 'last')
    .addOption(paramOption())
    .option('--profile <name>', PROFILE)
    .option('--follow', 'show its progress until it ends, and exit as `plan run` would')
    .action(handledBy(async () => (await import('./plans.js')).showPlan));
  plan
    .command('save')
    .description("keep a plan under a name, in this folder's .belay/plans")
    .argument('<file>')
    .option('--name <name>', "the name to save it under (default: the plan's own)")
    .option('--user', 'keep it beside your config instead, for every project')
    .option('--replace', 'replace a saved plan of that name')
    .action(handledBy(async () => (await import('./plans.js')).savePlanFile));
  plan
    .command('list')
    .description('list the saved plans')
    .action(handledBy(async () => (await import('./plans.js')).listPlans));
}

function withRunOptions(command: Command): Command {
  return withReportOptions(command)
    .addOption(paramOption())
    .option('--profile <name>', PROFILE)
    .option('-y, --yes', 'approve the plan without being asked')
    .option('--sandbox', 'confine each task, whatever the config says')
    .option('--no-sandbox', 'do not confine them')
    .option('--detach', 'print the id of the run and return at once')
    .option('--prompt-timeout <duration>', 'stop the plan if a prompt waits longer, such as 90s or 10m', promptTimeout);
}

function paramOption(): Option {
  return new Option(
    '--param <name=value>',
    'fills ${name} in prompts, and is an environment variable of commands; may be repeated',
  ).argParser((text, earlier: object | undefined) => {
    const [name = '', ...value] = text.split('=');
    if (value.length === 0 || !PARAM_NAME.test(name)) throw new InvalidArgumentError('It must look like version=1.2.');
    return { ...earlier, [name]: value.join('=') };
  });
}
