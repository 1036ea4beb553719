// The runner's own look at the disk, so that a command is checked offline just as it is judged live.
export { survey } from '../../../runner/src/workspaces/resolve-paths.js';
