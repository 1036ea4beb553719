import { findConfigFile } from '#contracts/config/config-file';
import { NO_OUTPUTS, type Outputs, outputsOf } from '#contracts/config/outputs';
import type { Settings } from '../settings.js';

/** By this variable `belay up` hands a projector what it read at its start, so a restart depends on no later edit. */
export const OUTPUTS_VARIABLE = 'BELAY_UP_OUTPUTS';

/** The webhooks and the metrics' address in a server's config. */
export async function configuredOutputs({ config }: Settings): Promise<Outputs> {
  const handed = process.env[OUTPUTS_VARIABLE];
  if (handed && process.send) return JSON.parse(handed) as Outputs;
  const file = findConfigFile(config, process.env);
  if (!file) return NO_OUTPUTS;
  return outputsOf((await import('#contracts/config/read-config')).readConfig(file.text, file.path));
}
