import type { AgentDefinition } from '../common/definition.js';
import { copilotFiles } from './files.js';
import { prepareCopilot } from './launch.js';
import { copilotScreen } from './screen.js';

export default {
  screen: copilotScreen,
  launch: prepareCopilot,
  channel: { reports: ['command'], screenHidesText: true, gates: true, denialEndsTurn: [] },
  files: copilotFiles,
  provider: null,
  testedRelease: { package: '@github/copilot', version: '1.0.102' },
  task: {
    firstMessage: (message) => [`--interactive=${message}`],
    // Commands are denied outright: a hook could make Copilot ask, but in a dialog that Belay cannot read.
    withholdingFlags: { edit: '--deny-tool=write', command: '--deny-tool=shell' },
  },
} satisfies AgentDefinition;
