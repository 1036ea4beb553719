import type { AdapterName } from '#agents/registry';
import type { StartBody } from '#contracts/api/http';
import { errorCode } from '#platform/errors';
import { Failure } from '#platform/failure';
import type { Gateway } from '../../client/gateway.js';
import { askOwningServer } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printResult } from '../../output/print.js';
import { type RunFlag, findAgent } from './find-agent.js';

export async function sendLine(settings: Settings, name: string, given: string | undefined, flags: RunFlag) {
  const text = await (await import('../typed-text.js')).typedText(given, 'line_invalid');
  const { agent, gateway } = await findAgent(settings, name, flags);
  const { runId: run, agentId } = agent;
  const receipt = await gateway.post('/api/runs/{run}/agents/{agent}/lines', { run, agent: agentId, body: { text } });
  const inWords = `Delivery ${receipt.deliveryId ?? ''} was written to the terminal of ${agentId}.`;
  printResult(settings.json, { ...receipt, agentId }, inWords);
}

export async function stopAgent(settings: Settings, name: string, flags: RunFlag): Promise<void> {
  const { agent, gateway } = await findAgent(settings, name, flags);
  const { runId: run, agentId } = agent;
  const receipt = await gateway.post('/api/runs/{run}/agents/{agent}/stop', { run, agent: agentId });
  printResult(settings.json, { ...receipt, agentId }, `Stopped ${agentId}.`);
}

export async function startAgent(
  settings: Settings,
  action: 'start' | 'restart',
  name: string,
  argv: readonly string[],
  flags: RunFlag & { readonly resume?: true },
): Promise<void> {
  if (flags.resume) return (await import('./resume.js')).resumeAgent(settings, name, argv, flags);
  const mayBeConfigured =
    action === 'start' && settings.url !== undefined && flags.run === undefined && argv.length === 0;
  const found = await findAgent(settings, name, flags).catch((error: unknown) => {
    if (!mayBeConfigured || errorCode(error) !== 'agent_unknown') throw error;
  });
  if (!found) return startConfigured(settings, name);
  const { runId: run, agentId, launchable, adapter, cwd } = found.agent;
  if (launchable && argv.length > 0) {
    throw new Failure(
      'usage',
      'The runner still knows how to launch this agent, so it takes no command. Leave that out, or use `belay run`.',
    );
  }
  const command = argv.length > 0 ? { argv, adapter: adapter as AdapterName } : undefined;
  const launch = launchable ? undefined : (await import('../../client/launch-body.js')).launchBody(settings, command);
  // With --url and neither a command nor a config, no launch is sent, and the server uses its own config.
  const sendsLaunch = launch && (settings.url === undefined || command !== undefined || launch.config !== undefined);
  const body: StartBody = { launch: sendsLaunch ? { ...launch, cwd } : undefined };
  const receipt = await found.gateway.post(`/api/runs/{run}/agents/{agent}/${action}`, { run, agent: agentId, body });
  printResult(settings.json, { ...receipt, agentId }, `${action === 'start' ? 'Started' : 'Restarted'} ${agentId}.`);
}

/** Starts an agent of the server's config as a new run, in its runner's environment. */
async function startConfigured(settings: Settings, name: string): Promise<void> {
  const launched = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/configured-agents/{agent}/start', { agent: name }),
  );
  printResult(settings.json, launched, `Started ${name} on the runner ${launched.runnerId}, as run ${launched.runId}.`);
}

export async function endRun(settings: Settings, run: string, { force }: { force?: true }): Promise<void> {
  const receipt = force
    ? await abandonRun(settings, run)
    : await askOwningServer(settings, (gateway) => gateway.post('/api/runs/{run}/end', { run }));
  printResult(settings.json, receipt, `Ended run ${receipt.runId}.`);
}

/** Any server can give a run up, but only its own can reach its runner, so that one is asked if it is still there. */
async function abandonRun(settings: Settings, name: string) {
  const abandon = (gateway: Gateway, run: string) => gateway.post('/api/runs/{run}/abandon', { run });
  try {
    return await askOwningServer(settings, async (gateway) =>
      abandon(gateway, (await gateway.get('/api/runs/{run}', { run: name })).runId),
    );
  } catch (error) {
    if (errorCode(error) !== 'run_elsewhere' && errorCode(error) !== 'projector_unavailable') throw error;
    return askOwningServer(settings, (gateway) => abandon(gateway, name));
  }
}

export async function thawRun(settings: Settings, run: string): Promise<void> {
  const receipt = await askOwningServer(settings, (gateway) => gateway.post('/api/runs/{run}/thaw', { run }));
  printResult(settings.json, receipt, `Thawed run ${receipt.runId}.`);
}
