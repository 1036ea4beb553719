import type { AgentDefinition } from '../common/definition.js';
import { prepareClaude } from './launch.js';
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
  isHeadless: (command) => command.flag('-p', '--print') !== undefined,
  testedRelease: { package: '@anthropic-ai/claude-code', version: '2.1.358' },
  task: {
    firstMessage: (message) => ['--', message],
    withholdingFlags: { edit: '--disallowedTools=Edit,Write,NotebookEdit', command: null },
  },
} satisfies AgentDefinition;
