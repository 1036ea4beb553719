import { Refusal } from '#domain/refusals';
import type { Settings } from '../../client/settings.js';
import { TerminalSession } from '../../client/terminal-session.js';
import { printJson, printNotice } from '../../output/print.js';
import { type AgentName, findAgent } from './find-agent.js';
import { announceHandRequests } from './hand-requests.js';

export async function attach(settings: Settings, name: AgentName, hold: boolean): Promise<void> {
  const found = await findAgent(settings, name);
  const { agent, gateway } = found;
  const { runId, agentId } = agent;
  if (agent.status === 'queued' || agent.status === 'not_run') {
    const why = agent.task ? `was not launched: ${agent.task.inWords}` : 'is queued, and has no terminal yet';
    throw new Refusal('agent_not_running', `Task ${agentId} ${why}. See: belay plan show ${runId}`);
  }
  const screen = settings.json ? process.stderr : process.stdout;
  const session = new TerminalSession(gateway, { attach: { runId, agentId, hold }, screen, sendsKeys: true });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => session.detach());
  const attached = new AbortController();
  if (hold) void announceHandRequests(found, attached.signal);
  const outcome = await session.run().finally(() => attached.abort());
  if (settings.json) printJson({ runId, agentId, ...(outcome === 'detached' ? { type: outcome } : outcome) });
  process.stderr.write('\n');
  if (agent.task) printNotice(`Task ${agentId} has ended: ${agent.task.inWords}.`);
  else
    printNotice(
      outcome === 'detached' ? `Detached from ${agentId}, which runs on.` : `${agentId} is down (${outcome.status}).`,
    );
}
