import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printJson, printLine } from '../../output/print.js';

type Flags = Partial<Record<'node' | 'runner' | 'gateway', string[]>> & { sealKey?: string };

export async function credentials({ json }: Settings, dir: string, flags: Flags): Promise<void> {
  const { makeCredentials } = await serverPart('credentials');
  const additions = { nodes: flags.node ?? [], runners: flags.runner ?? [], gatewayHosts: flags.gateway ?? [] };
  const { path, written, nodes, runners } = makeCredentials(dir, additions, flags.sealKey);
  if (json) {
    written.forEach(printJson);
    return;
  }
  for (const { change, file } of written) printLine(`${change}  ${file}`);
  printLine(written.length === 0 ? `Nothing was missing from ${path}.` : `These are in ${path}.`);
  const named = nodes.map(({ name, address }) => `${name} at ${address}`);
  printLine(`NATS: ${named.join(', ')}. Runners: ${runners.join(', ') || 'none'}.`);
}
