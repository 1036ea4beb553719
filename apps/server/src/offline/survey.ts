// The runner's own look at the disk, so that a command is checked offline just as it is judged live.
export { resolvePathsOf } from '../../../runner/src/offline.js';
