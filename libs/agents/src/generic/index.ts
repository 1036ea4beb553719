import { withWidgets } from '#terminal/menus/with-widgets';
import { anyProgram } from '#terminal/reading/any-program';
import type { AgentDefinition } from '../common/definition.js';

/** Stands for every program that has no definition of its own. */
export default {
  screen: withWidgets(anyProgram),
  launch: null,
  channel: { reports: [], screenHidesText: false, gates: false, denialEndsTurn: [] },
  files: null,
  provider: null,
  testedRelease: 'not-applicable',
  task: null,
} satisfies AgentDefinition;
