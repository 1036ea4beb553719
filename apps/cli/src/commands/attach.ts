import { Refusal } from '#domain/refusals';
import { type AgentName, findAgent } from '../client/find-agent.js';
import { TerminalSession } from '../client/terminal-session.js';
import { printJson, tell } from '../output/print.js';
import type { Settings } from '../settings.js';

export async function attach(settings: Settings, name: AgentName, hold: boolean): Promise<void> {
  const { agent, gateway } = await findAgent(settings, name);
  const { runId, agentId } = agent;
  if (agent.status === 'queued' || agent.status === 'not_run') {
    const why = agent.task ? `was not launched: ${agent.task.inWords}` : 'is queued, and has no terminal yet';
    throw new Refusal('agent_not_running', `Task ${agentId} ${why}. See: belay plan show ${runId}`);
  }
  const screen = settings.json ? process.stderr : process.stdout;
  const session = new TerminalSession(gateway, { attach: { runId, agentId, hold }, screen, sendsKeys: true });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => session.detach());
  const outcome = await session.run();
  if (settings.json) printJson({ runId, agentId, ...(outcome === 'detached' ? { type: outcome } : outcome) });
  process.stderr.write('\n');
  tell(outcome === 'detached' ? `Detached from ${agentId}, which runs on.` : `${agentId} is down (${outcome.status}).`);
}
