import { type Config, DEFAULT_CONFIG } from '#config/config';
import { configPath, findConfigFile } from '#config/config-file';
import { readConfig } from '#config/read-config';
import type { ServerOptions } from '../../../server/src/index.js';
import { chosenJournal, journalOf } from './journal.js';
import type { Settings } from './settings.js';

/** The config as a server reads it, or the default if there is none. */
export function configOf({ config }: Settings): Config {
  const file = findConfigFile(config, process.env);
  return file ? readConfig(file.text, file.path, { isLocal: false }) : DEFAULT_CONFIG;
}

export async function serverOptionsOf(settings: Settings): Promise<ServerOptions> {
  const config = configOf(settings);
  return {
    data: settings.data,
    journal: await journalOf(settings),
    journalSetting: await chosenJournal(settings),
    configFile: configPath(settings.config, process.env).path,
    config,
  };
}
