import type { AgentDefinition } from '../common/definition.js';
import { opencodeFiles } from './files.js';
import { prepareOpenCode } from './launch.js';
import { opencodeProvider } from './provider.js';
import { opencodeScreen } from './screen.js';

export default {
  screen: opencodeScreen,
  launch: prepareOpenCode,
  channel: { reports: ['command', 'edit', 'fetch', 'mcp'], screenHidesText: true, gates: true, denialEndsTurn: [] },
  files: opencodeFiles,
  provider: opencodeProvider,
  testedRelease: { package: 'opencode-ai', version: '1.19.5' },
  task: {
    // Without the space, OpenCode does not submit a message whose last word it offers to complete.
    firstMessage: (message) => [`--prompt=${message} `],
    withholdingFlags: { edit: null, command: null },
  },
} satisfies AgentDefinition;
