import type { Command } from 'commander';
import { addAccessCommands } from './commands/access/flags.js';
import { addAdminCommands } from './commands/admin/flags.js';
import { addLifecycleCommands, addTerminalCommands } from './commands/agents/flags.js';
import { addAuditCommands } from './commands/audit/flags.js';
import { addInitCommand, addNotifyCommand } from './commands/config/flags.js';
import { addDetectCommand } from './commands/detect/flags.js';
import { addDoctorCommand } from './commands/doctor/flags.js';
import { addHistoryCommands } from './commands/history/flags.js';
import { addMcpCommand } from './commands/mcp/flags.js';
import { addNoteCommands } from './commands/notes/flags.js';
import { addPlanCommands } from './commands/plans/flags.js';
import { addPolicyCommands } from './commands/policy/flags.js';
import { addPromptCommands, addResolveCommand } from './commands/prompts/flags.js';
import { addDemoCommand, addRunCommand } from './commands/run/flags.js';
import { addServiceCommands, addUpCommand } from './commands/serve/flags.js';
import { addStatusCommands } from './commands/status/flags.js';

/** In the order of `belay --help`. */
export function addAllCommands(program: Command): void {
  addRunCommand(program.commandsGroup('Start:'));
  addUpCommand(program);
  addDemoCommand(program);
  addPlanCommands(program);
  addMcpCommand(program);
  addPromptCommands(program.commandsGroup('Answer:'));
  addTerminalCommands(program);
  addStatusCommands(program.commandsGroup('Look:'));
  addAuditCommands(program);
  addDetectCommand(program);
  addNoteCommands(program);
  addHistoryCommands(program.commandsGroup('Audit:'));
  addLifecycleCommands(program.commandsGroup('Control:'));
  addResolveCommand(program);
  addInitCommand(program.commandsGroup('Configure:'));
  addPolicyCommands(program);
  addNotifyCommand(program);
  addAccessCommands(program);
  addDoctorCommand(program);
  addAdminCommands(program.commandsGroup('Administer:'));
  addServiceCommands(program.commandsGroup('One service, over NATS:'));
}
