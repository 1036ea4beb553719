import type { AgentDefinition } from '../common/definition.js';
import { codexFiles } from './files.js';
import { PACKAGE, prepareCodex } from './launch.js';
import { codexProvider } from './provider.js';
import { codexScreen } from './screen.js';

export default {
  screen: codexScreen,
  launch: prepareCodex,
  channel: {
    reports: ['command', 'edit', 'mcp'],
    screenHidesText: true,
    gates: true,
    denialEndsTurn: ['command', 'edit'],
  },
  files: codexFiles,
  provider: codexProvider,
  testedRelease: { package: PACKAGE, version: '0.177.3' },
  task: {
    firstMessage: (message) => ['--', message],
    withholdingFlags: { edit: null, command: null },
  },
} satisfies AgentDefinition;
