import type { Command } from 'commander';
import { addAccessCommands } from './commands/access/flags.js';
import { addAdminCommands } from './commands/admin/flags.js';
import { addLifecycleCommands } from './commands/agents/flags.js';
import { addAuditCommands } from './commands/audit/flags.js';
import { addNotifyCommand } from './commands/config/flags.js';
import { addDetectCommand } from './commands/detect/flags.js';
import { addHistoryCommands } from './commands/history/flags.js';
import { addPlanCommands } from './commands/plans/flags.js';
import { addDoctorCommand, addPolicyCommands } from './commands/policy/flags.js';
import { addPromptCommands, addResolveCommand } from './commands/prompts/flags.js';
import { addRunCommands, addServiceCommands } from './commands/serve/flags.js';
import { addStatusCommands } from './commands/status/flags.js';

/** In the order of `belay --help`. */
export function addAllCommands(program: Command): void {
  addRunCommands(program.commandsGroup('Start:'));
  addPlanCommands(program);
  addPromptCommands(program.commandsGroup('Answer:'));
  addStatusCommands(program.commandsGroup('Look:'));
  addAuditCommands(program);
  addDetectCommand(program);
  addHistoryCommands(program.commandsGroup('Audit:'));
  addLifecycleCommands(program.commandsGroup('Control:'));
  addResolveCommand(program);
  addPolicyCommands(program.commandsGroup('Configure:'));
  addNotifyCommand(program);
  addAccessCommands(program);
  addDoctorCommand(program);
  addAdminCommands(program.commandsGroup('Administer:'));
  addServiceCommands(program.commandsGroup('One service, over NATS:'));
}
