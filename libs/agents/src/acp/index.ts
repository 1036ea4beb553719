import type { AgentDefinition } from '../common/definition.js';
import { ACP_TASK, prepareAcp } from './launch.js';
import { acpScreen } from './screen.js';

/** Stands for every agent that speaks the Agent Client Protocol. */
export default {
  screen: acpScreen,
  launch: prepareAcp,
  channel: {
    reports: ['command', 'read', 'edit', 'write', 'fetch', 'mcp', 'other'],
    screenHidesText: false,
    gates: false,
    denialEndsTurn: [],
  },
  files: null,
  provider: null,
  testedRelease: 'not-applicable',
  task: ACP_TASK,
} satisfies AgentDefinition;
