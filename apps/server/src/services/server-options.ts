import { type Config, DEFAULT_CONFIG } from '#config/config';
import { configPath, findConfigFile } from '#config/config-file';
import { LOOPBACK_GATEWAY } from '#config/gateway-config';
import { readConfig } from '#config/read-config';
import { journalOf } from '../../../cli/src/client/journal.js';
import type { DataFolder } from '#platform/data-folder';
import type { Settings } from '../../../cli/src/client/settings.js';

/** What a server is started under. */
export interface Setup {
  readonly data: DataFolder;
  readonly journal: string;
  /** It need not exist. */
  readonly configFile: string;
  readonly config: Config;
}

export function configOf({ config }: Settings): Config {
  const file = findConfigFile(config, process.env);
  return file ? readConfig(file.text, file.path, { isLocal: false }) : DEFAULT_CONFIG;
}

export async function setupOf(settings: Settings, { inPassing }: { readonly inPassing: boolean }): Promise<Setup> {
  const config = configOf(settings);
  return {
    data: settings.data,
    journal: await journalOf(settings),
    configFile: configPath(settings.config, process.env).path,
    config: inPassing ? withoutAddresses(config) : config,
  };
}

/** A server that `belay run` starts in passing stays on loopback, since the config's addresses belong to the real one. */
export function withoutAddresses(config: Config): Config {
  const { viewersSeeTerminals } = config.gateway;
  return { ...config, telemetry: {}, gateway: { ...LOOPBACK_GATEWAY, viewersSeeTerminals } };
}
