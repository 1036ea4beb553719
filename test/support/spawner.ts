import { DataFolder } from '#platform/data-folder';
import { serviceLog } from '#platform/log';
import { systemClock } from '#platform/system';
import { Sandboxes } from '../../apps/runner/src/sandbox/sandboxes.js';
import { agentSpawner } from '../../apps/runner/src/sessions/spawn-agent.js';

/** The runner's own way to start a process, for launches that are not confined. */
export function spawnerIn(privateDir) {
  const sandboxes = new Sandboxes(new DataFolder(privateDir, {}), serviceLog('runner'));
  return agentSpawner({ clock: systemClock, privateDir, sandboxes }).spawn;
}
