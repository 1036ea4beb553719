import type { AgentDefinition } from '../common/definition.js';
import { warnIfNeverAsks } from '../common/warnings.js';
import { interpreterScreen } from './screen.js';

export default {
  screen: interpreterScreen,
  launch: warnIfNeverAsks('interpreter', (command) => command.flag('-y', '--auto_run', '--os')),
  channel: { reports: [], screenHidesText: false, gates: false, denialEndsTurn: [] },
  files: null,
  provider: null,
  testedRelease: 'untested',
  task: null,
} satisfies AgentDefinition;
