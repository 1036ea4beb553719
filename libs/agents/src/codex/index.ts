import type { AgentDefinition } from '../common/definition.js';
import { prepareCodex } from './launch.js';
import { codexScreen } from './screen.js';

export default {
  screen: codexScreen,
  launch: prepareCodex,
  channel: {
    reports: ['command', 'edit', 'mcp'],
    screenHidesText: true,
    gates: false,
    denialEndsTurn: ['command', 'edit'],
  },
  isHeadless: null,
  testedRelease: { package: '@openai/codex', version: '0.177.3' },
  task: {
    firstMessage: (message) => ['--', message],
    withholdingFlags: { edit: null, command: null },
  },
} satisfies AgentDefinition;
