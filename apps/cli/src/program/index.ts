import { Command } from 'commander';
import { VERSION } from '#contracts/version';
import { addAccessCommands } from './access.js';
import { addAnsweringCommands, addResolveCommand } from './answering.js';
import { addAuditCommands } from './audit.js';
import { addDetectCommand } from './detect.js';
import { addHistoryCommands } from './history.js';
import { addInstallationCommands } from './installation.js';
import { addLifecycleCommands } from './lifecycle.js';
import { addLookingCommands } from './looking.js';
import { addNotifyCommand } from './notify.js';
import { addCommonOptions } from './options.js';
import { addPlanCommands } from './plans.js';
import { addDoctorCommand, addPolicyCommands } from './policy.js';
import { addRunCommands, addServiceCommands } from './serving.js';

const EXAMPLES = `
Examples:
  belay run -- claude         supervise Claude Code in this terminal
  belay prompts               in another terminal: see what it waits for
  belay allow ID              let it go ahead, this once
  belay events last           read what was decided, by whom and why

Exit codes: 0 done, 1 refused or failed, 2 bad usage, config or plan, 4 a plan that did not complete.
 \`run\` exits as its agent did.`;

/** Each command loads its own code only when it runs, so that the clients start quickly. */
export function buildProgram(): Command {
  const program = new Command('belay')
    .description(
      'Runs coding agents and other interactive programs, answers their prompts by policy or by asking you, and journals every decision before acting on it.',
    )
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(false)
    .addHelpText('after', EXAMPLES);
  addCommonOptions(program);

  addRunCommands(program.commandsGroup('Start:'));
  addPlanCommands(program);
  addAnsweringCommands(program.commandsGroup('Answer:'));
  addLookingCommands(program.commandsGroup('Look:'));
  addAuditCommands(program);
  addDetectCommand(program);
  addHistoryCommands(program.commandsGroup('Audit:'));
  addLifecycleCommands(program.commandsGroup('Control:'));
  addResolveCommand(program);
  addPolicyCommands(program.commandsGroup('Configure:'));
  addNotifyCommand(program);
  addAccessCommands(program);
  addDoctorCommand(program);
  addInstallationCommands(program.commandsGroup('Administer:'));
  addServiceCommands(program.commandsGroup('One service, over NATS:'));
  return program;
}
