export type { AgentCall, CallListener, Held, HeldRequest } from './common/calls.js';
export type { ProofDue, RequestListener } from './common/launch.js';
export type { HomeFiles } from './common/own-files.js';
export type { AgentPlace } from './common/place.js';
export { filesOf, type AgentFiles } from './own-files.js';
export { endsWithTurn } from './common/task.js';
export { prepareLaunch, type Launch } from './prepare-launch.js';
export { loadAllAgents } from './registry.js';
