import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { configPath } from '#config/config-file';
import { jsonSchema } from '#config/schema';
import { starterConfig } from '#config/starter-config';
import { describeError, errorCode } from '#platform/errors';
import { Failure } from '#platform/failure';
import { packageFile } from '#platform/package-file';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printLine, printResult } from '../../output/print.js';

export async function init(settings: Settings, flags: { print?: true; schema?: true }): Promise<void> {
  if (flags.schema) {
    printLine(JSON.stringify(jsonSchema()));
    return;
  }
  const agents = (await serverPart('agentChecks')).agentsOnPath();
  const schema = packageFile('deploy/config.schema.json');
  const { probeSandbox } = await (await serverPart('offlineRunner')).loadSandboxProbe();
  const obstacle = await probeSandbox(null).then(() => undefined, describeError);
  const text = starterConfig(agents, schema, obstacle === undefined);
  if (flags.print) {
    printResult(settings.json, { text, agents }, text.trimEnd());
    return;
  }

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
  const sandbox = obstacle === undefined ? 'The sandbox is on.' : `The sandbox is off. ${obstacle}`;
  printResult(
    settings.json,
    { path, agents },
    `Wrote ${path} ${found}.\n${sandbox}\nTry it: belay policy check 'npm test && git push'`,
  );
}
