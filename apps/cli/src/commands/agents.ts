import type { StartBody } from '#contracts/http';
import type { Receipt } from '#contracts/services/supervisor';
import { findAgent } from '../client/find-agent.js';
import { route } from '../client/gateway.js';
import { askOwner } from '../client/servers.js';
import { printResult } from '../output/print.js';
import type { Settings } from '../settings.js';

export interface AgentName {
  readonly name: string;
  readonly run: string | undefined;
}

async function post(settings: Settings, { name, run }: AgentName, action: string, body: object = {}) {
  const { agent, gateway } = await findAgent(settings, name, run);
  const { runId, agentId } = agent;
  return { ...(await gateway.post<Receipt>(route`/api/runs/${runId}/agents/${agentId}/${action}`, body)), agentId };
}

export async function sendLine(settings: Settings, agent: AgentName, text: string): Promise<void> {
  const receipt = await post(settings, agent, 'lines', { text });
  printResult(
    settings.json,
    receipt,
    `Delivery ${receipt.deliveryId ?? ''} was written to the terminal of ${receipt.agentId}.`,
  );
}

export async function stopAgent(settings: Settings, agent: AgentName): Promise<void> {
  const receipt = await post(settings, agent, 'stop');
  printResult(settings.json, receipt, `Stopped ${receipt.agentId}.`);
}

export async function startAgent(
  settings: Settings,
  agent: AgentName,
  action: 'start' | 'restart',
  argv: readonly string[],
): Promise<void> {
  let body: StartBody = {};
  if (argv.length > 0 || settings.config !== undefined) {
    const { launchBody } = await import('../client/launch-body.js');
    body = { launch: launchBody(settings, argv.length > 0 ? { argv } : undefined) };
  }
  const receipt = await post(settings, agent, action, body);
  printResult(settings.json, receipt, `${action === 'start' ? 'Started' : 'Restarted'} ${receipt.agentId}.`);
}

export async function commandRun(settings: Settings, run: string, action: 'end' | 'thaw'): Promise<void> {
  const receipt = await askOwner(settings, (gateway) => gateway.post<Receipt>(route`/api/runs/${run}/${action}`));
  printResult(settings.json, receipt, `${action === 'end' ? 'Ended' : 'Thawed'} run ${receipt.runId}.`);
}
