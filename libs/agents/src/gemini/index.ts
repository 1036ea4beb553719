import type { AgentDefinition } from '../common/definition.js';
import { geminiFiles } from './files.js';
import { prepareGemini } from './launch.js';
import { geminiProvider } from './provider.js';
import { geminiScreen } from './screen.js';

export default {
  screen: geminiScreen,
  launch: prepareGemini,
  channel: {
    reports: ['command', 'edit', 'write', 'fetch', 'mcp'],
    screenHidesText: true,
    gates: true,
    denialEndsTurn: ['command', 'edit', 'write', 'fetch', 'mcp'],
  },
  files: geminiFiles,
  provider: geminiProvider,
  testedRelease: { package: '@google/gemini-cli', version: '0.72.0' },
  task: {
    firstMessage: (message) => [`--prompt-interactive=${message}`],
    withholdingFlags: { edit: null, command: null },
  },
} satisfies AgentDefinition;
