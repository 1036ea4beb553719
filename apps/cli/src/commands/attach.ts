import { type AgentName, findAgent } from '../client/find-agent.js';
import { TerminalSession } from '../client/terminal-session.js';
import { printJson, tell } from '../output/print.js';
import type { Settings } from '../settings.js';

export async function attach(settings: Settings, name: AgentName, hold: boolean): Promise<void> {
  const { agent, gateway } = await findAgent(settings, name);
  const { runId, agentId } = agent;
  const screen = settings.json ? process.stderr : process.stdout;
  const session = new TerminalSession(gateway, { attach: { runId, agentId, hold }, screen, sendsKeys: true });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => session.detach());
  const outcome = await session.run();
  if (settings.json) printJson({ runId, agentId, ...(outcome === 'detached' ? { type: outcome } : outcome) });
  process.stderr.write('\n');
  tell(outcome === 'detached' ? `Detached from ${agentId}, which runs on.` : `${agentId} is down (${outcome.status}).`);
}
