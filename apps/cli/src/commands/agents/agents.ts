import type { Launched, StartBody } from '#contracts/api/http';
import type { Receipt } from '#contracts/messages/supervisor';
import { errorCode } from '#platform/errors';
import { type AgentName, findAgent, type FoundAgent } from './find-agent.js';
import { route } from '../../client/gateway.js';
import { askItsServer } from '../../client/servers.js';
import { Failure } from '#platform/failure';
import { printResult } from '../../output/print.js';
import type { Settings } from '../../client/settings.js';

async function post({ agent: { runId, agentId }, gateway }: FoundAgent, action: string, body: object = {}) {
  return { ...(await gateway.post<Receipt>(route`/api/runs/${runId}/agents/${agentId}/${action}`, body)), agentId };
}

export async function sendLine(settings: Settings, agent: AgentName, text: string): Promise<void> {
  const receipt = await post(await findAgent(settings, agent), 'lines', { text });
  printResult(
    settings.json,
    receipt,
    `Delivery ${receipt.deliveryId ?? ''} was written to the terminal of ${receipt.agentId}.`,
  );
}

export async function stopAgent(settings: Settings, agent: AgentName): Promise<void> {
  const receipt = await post(await findAgent(settings, agent), 'stop');
  printResult(settings.json, receipt, `Stopped ${receipt.agentId}.`);
}

export async function startAgent(
  settings: Settings,
  agent: AgentName,
  action: 'start' | 'restart',
  argv: readonly string[],
): Promise<void> {
  const mayBeConfigured =
    action === 'start' && settings.url !== undefined && agent.run === undefined && argv.length === 0;
  const found = await findAgent(settings, agent).catch((error: unknown) => {
    if (!mayBeConfigured || errorCode(error) !== 'agent_unknown') throw error;
  });
  if (!found) return startConfigured(settings, agent.name);
  const { launchable, adapter, cwd } = found.agent;
  if (launchable && argv.length > 0) {
    throw new Failure(
      'usage',
      'The runner still knows how to launch this agent, so it takes no command. Leave that out, or use `belay run`.',
    );
  }
  const command = argv.length > 0 ? { argv, adapter } : undefined;
  const launch = launchable ? undefined : (await import('../../client/launch-body.js')).launchBody(settings, command);
  // With neither a command nor a config to offer, the caller of another server means that server's config.
  const isOwn = launch && (settings.url === undefined || command !== undefined || launch.config !== undefined);
  const body: StartBody = { launch: isOwn ? { ...launch, cwd } : undefined };
  const receipt = await post(found, action, body);
  printResult(settings.json, receipt, `${action === 'start' ? 'Started' : 'Restarted'} ${receipt.agentId}.`);
}

/** As a new run, under the server's config and in its runner's environment. */
async function startConfigured(settings: Settings, name: string): Promise<void> {
  const launched = await askItsServer(settings, (gateway) =>
    gateway.post<Launched>(route`/api/configured-agents/${name}/start`),
  );
  printResult(settings.json, launched, `Started ${name} on the runner ${launched.runnerId}, as run ${launched.runId}.`);
}

export async function commandRun(settings: Settings, run: string, action: 'end' | 'thaw'): Promise<void> {
  const receipt = await askItsServer(settings, (gateway) => gateway.post<Receipt>(route`/api/runs/${run}/${action}`));
  printResult(settings.json, receipt, `${action === 'end' ? 'Ended' : 'Thawed'} run ${receipt.runId}.`);
}
