import type { AgentDefinition } from '../common/definition.js';
import { claudeFiles } from './files.js';
import { prepareClaude, RELEASE } from './launch.js';
import { claudeProvider } from './provider.js';
import { claudeScreen } from './screen.js';

export default {
  screen: claudeScreen,
  launch: prepareClaude,
  channel: {
    reports: ['command', 'read', 'edit', 'write', 'fetch', 'mcp'],
    screenHidesText: false,
    gates: true,
    denialEndsTurn: ['command', 'read', 'edit', 'write', 'fetch', 'mcp'],
  },
  files: claudeFiles,
  provider: claudeProvider,
  testedRelease: RELEASE,
  task: {
    firstMessage: (message) => ['--', message],
    effortFlag: '--effort',
    withholdingFlags: { edit: '--disallowedTools=Edit,Write,NotebookEdit', command: null },
  },
} satisfies AgentDefinition;
