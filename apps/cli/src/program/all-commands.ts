import type { Command } from 'commander';
import { addAccessCommands } from './access.js';
import { addAnsweringCommands, addResolveCommand } from './answering.js';
import { addAuditCommands } from './audit.js';
import { addDetectCommand } from './detect.js';
import { addHistoryCommands } from './history.js';
import { addInstallationCommands } from './installation.js';
import { addLifecycleCommands } from './lifecycle.js';
import { addLookingCommands } from './looking.js';
import { addNotifyCommand } from './notify.js';
import { addPlanCommands } from './plans.js';
import { addDoctorCommand, addPolicyCommands } from './policy.js';
import { addRunCommands, addServiceCommands } from './serving.js';

/** In the order of `belay --help`. */
export function addAllCommands(program: Command): void {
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
}
