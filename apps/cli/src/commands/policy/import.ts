import { resolve } from 'node:path';
import { ConfigError } from '#config/config-error';
import { readTextFile } from '#config/config-file';
import { importedAsYaml, importPermissions } from '#config/imports/import-permissions';
import type { Settings } from '../../client/settings.js';
import { printNotice, printResult } from '../../output/print.js';

export function importPolicy(settings: Settings, file: string): void {
  const path = resolve(file);
  const text = readTextFile(path);
  if (text === undefined) throw new ConfigError(`${path}: no such file. Check the path.`);
  const imported = importPermissions({ path, text });
  const yaml = importedAsYaml(imported);
  printResult(settings.json, { ...imported, text: yaml }, yaml.trimEnd());
  const { length } = imported.skipped;
  if (length > 0 && !settings.json)
    printNotice(`Not carried over: ${length}. The comments at the end say which, and why.`);
}
