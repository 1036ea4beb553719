import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { configPath } from '#contracts/config/config-file';
import { jsonSchema } from '#contracts/config/schema';
import { starterConfig } from '#contracts/config/starter-config';
import { describeError, errorCode } from '#contracts/errors';
import { packageFile } from '#contracts/package-file';
import { agentsOnPath } from '../launcher/offline/launch.js';
import { Failure } from '../output/failure.js';
import { printLine, printResult } from '../output/print.js';
import type { Settings } from '../settings.js';

export function init(settings: Settings, print: boolean): void {
  const agents = agentsOnPath();
  const schema = packageFile('deploy/config.schema.json');
  const text = starterConfig(agents, schema);
  if (print) return printResult(settings.json, { text, agents }, text.trimEnd());

  const { path } = configPath(settings.config, process.env);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST')
      throw new Failure('failed', `${path} cannot be written: ${describeError(error)}`);
    throw new Failure(
      'config_exists',
      `${path} exists, and was left as it is. \`belay init --print\` shows a fresh one.`,
    );
  }
  const found = agents.length > 0 ? `for ${agents.join(', ')}` : 'with no agents, since none is on PATH';
  printResult(
    settings.json,
    { path, agents },
    `Wrote ${path} ${found}.\nTry it: belay policy check 'git status && make'`,
  );
}

export function printSchema(): void {
  printLine(JSON.stringify(jsonSchema()));
}
