import type { Command } from 'commander';
import { id, RUN_ARGUMENT, runOption, handledBy } from '../options.js';

export function addPolicyCommands(program: Command): void {
  const policy = program
    .command('policy')
    .description('try a policy on a command or on past runs, import one, or load one into a live run');

  policy
    .command('check')
    .summary('judge a shell command, and explain each part')
    .description(
      'Judge a shell command as if an agent in this directory had asked to run it. Exits 0 whatever the verdict.',
    )
    .argument('[command]', 'in quotes; without it, one JSON string per line of stdin')
    .option('--agent <agent>', 'the agent that asks, for rules with agent_ids', '')
    .option('--sandbox', 'judge as for a confined agent; the default is what the config says')
    .option('--no-sandbox', 'judge as for an agent that is not confined')
    .action(handledBy(async () => (await import('./check.js')).checkCommands));

  policy
    .command('backtest')
    .summary('show what the policy would have changed in past runs')
    .description(
      'Judge the prompts of past runs under --config. Shows each verdict that changes, and rules that could take over repeated approvals.',
    )
    .argument('<run...>', RUN_ARGUMENT)
    .action(handledBy(async () => (await import('./backtest.js')).backtest));

  policy
    .command('import')
    .summary("print another tool's permissions as rules")
    .description(
      "Print another tool's permissions as rules for your config, with what could not be carried over. Changes no file.",
    )
    .argument('<file>', "Claude Code's settings.json, Codex's .rules, or opencode.json")
    .action(handledBy(async () => (await import('./import.js')).importPolicy));

  policy
    .command('remembered')
    .description('list the rules that people had remembered, for projects and for live runs')
    .action(handledBy(async () => (await import('./remembered.js')).listRemembered));

  policy
    .command('forget')
    .description('remove a remembered rule, also from live runs')
    .argument('<id>', 'from `belay policy remembered`', id)
    .action(handledBy(async () => (await import('./remembered.js')).forgetRule));

  policy
    .command('reload')
    .description("load --config's policy into a live run")
    .argument('[run]', `${RUN_ARGUMENT}; needed if several runs are live`, id)
    .addOption(runOption().hideHelp())
    .action(handledBy(async () => (await import('./reload.js')).reloadPolicy));
}
