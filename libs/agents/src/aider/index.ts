import type { AgentDefinition } from '../common/definition.js';
import { enabledVariable, warnIfNeverAsks } from '../common/warnings.js';
import { aiderFiles } from './files.js';
import { aiderScreen } from './screen.js';

export default {
  screen: aiderScreen,
  launch: warnIfNeverAsks(
    'aider',
    (command, env) => command.flag('--yes-always', '--yes') ?? enabledVariable(env, 'AIDER_YES_ALWAYS'),
  ),
  channel: { reports: [], screenHidesText: false, gates: false, denialEndsTurn: [] },
  files: aiderFiles,
  provider: null,
  testedRelease: 'untested',
  task: null,
} satisfies AgentDefinition;
