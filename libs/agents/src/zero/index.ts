import type { AgentDefinition } from '../common/definition.js';
import { warnIfNeverAsks } from '../common/warnings.js';
import { zeroScreen } from './screen.js';

export default {
  screen: zeroScreen,
  launch: warnIfNeverAsks(
    'zero',
    (command) => command.flag('--skip-permissions-unsafe') ?? (command.value('--auto') === 'high' && '--auto high'),
  ),
  channel: { reports: [], screenHidesText: false, gates: false, denialEndsTurn: [] },
  files: null,
  provider: null,
  testedRelease: 'untested',
  task: null,
} satisfies AgentDefinition;
