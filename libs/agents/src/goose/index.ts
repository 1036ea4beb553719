import type { AgentDefinition } from '../common/definition.js';
import type { PrepareLaunch } from '../common/launch.js';
import { neverAsksWarning } from '../common/warnings.js';
import { gooseFiles } from './files.js';
import { gooseScreen } from './screen.js';

/** By default Goose runs every tool without asking. */
const makeGooseAsk: PrepareLaunch = ({ argv, env }) => {
  const mode = env.GOOSE_MODE ?? 'approve';
  const warnings = ['approve', 'chat'].includes(mode) ? [] : [neverAsksWarning(`GOOSE_MODE=${mode}`)];
  return { argv, env: { ...env, GOOSE_MODE: mode }, warnings, hasChannel: false };
};

export default {
  screen: gooseScreen,
  launch: makeGooseAsk,
  channel: { reports: [], screenHidesText: false, gates: false, denialEndsTurn: [] },
  files: gooseFiles,
  provider: null,
  testedRelease: 'untested',
  task: null,
} satisfies AgentDefinition;
