import type { Additions } from '../../../../server/src/index.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printLine } from '../../output/print.js';

export async function credentials(
  { json }: Settings,
  dir: string,
  additions: Additions,
  sealKeyFile?: string,
): Promise<void> {
  const { makeCredentials } = await serverPart('credentials');
  const { path, written, nodes, runners } = makeCredentials(dir, additions, sealKeyFile);
  if (json) {
    written.forEach(printJson);
    return;
  }
  for (const { change, file } of written) printLine(`${change}  ${file}`);
  printLine(written.length === 0 ? `Nothing was missing from ${path}.` : `These are in ${path}.`);
  const named = nodes.map(({ name, address }) => `${name} at ${address}`);
  printLine(`NATS: ${named.join(', ')}. Runners: ${runners.join(', ') || 'none'}.`);
}
