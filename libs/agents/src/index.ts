export type { RequestListener } from './common/launch.js';
export { prepareLaunch, type Launch } from './prepare-launch.js';
export { loadAllAgents } from './registry.js';
