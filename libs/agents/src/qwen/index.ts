import type { AgentDefinition } from '../common/definition.js';
import { qwenFiles } from './files.js';
import { prepareQwen } from './launch.js';
import { qwenScreen } from './screen.js';

export default {
  screen: qwenScreen,
  launch: prepareQwen,
  channel: { reports: ['command'], screenHidesText: true, gates: true, denialEndsTurn: [] },
  files: qwenFiles,
  provider: null,
  testedRelease: { package: '@qwen-code/qwen-code', version: '0.15.10' },
  task: {
    firstMessage: (message) => [`--prompt-interactive=${message}`],
    withholdingFlags: { edit: '--exclude-tools=edit,write_file', command: null },
  },
} satisfies AgentDefinition;
