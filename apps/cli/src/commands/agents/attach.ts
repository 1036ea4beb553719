import { Refusal } from '#domain/refusals';
import { optional, sleepUnlessAborted } from '../../client/best-effort.js';
import type { Settings } from '../../client/settings.js';
import { TerminalSession } from '../../client/terminal-session.js';
import { printJson, printNotice } from '../../output/print.js';
import { findAgent, type FoundAgent, type RunFlag } from './find-agent.js';

const POLL_MS = 1000;

export async function attach(settings: Settings, name: string, flags: RunFlag & { hold?: true }): Promise<void> {
  const { hold = false } = flags;
  const found = await findAgent(settings, name, flags);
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
  else if (outcome === 'detached') printNotice(`Detached from ${agentId}, which runs on.`);
  else printNotice(`${agentId} is down (${outcome.status}).`);
}

/** Tells whoever holds a terminal, once for each request, that someone else wants it. */
async function announceHandRequests({ agent, gateway }: FoundAgent, stop: AbortSignal): Promise<void> {
  let announced: string | undefined;
  while (await sleepUnlessAborted(POLL_MS, stop)) {
    const run = await gateway.get('/api/runs/{run}', { run: agent.runId }).catch(optional("Reading the run's status"));
    const request = run?.agents.find(({ agentId }) => agentId === agent.agentId)?.handRequest;
    if (!request || request.lapsesAt === announced || stop.aborted) continue;
    announced = request.lapsesAt;
    const bell = process.stderr.isTTY ? '\x07' : '';
    process.stderr.write(
      `${bell}\r\nbelay: ${request.name} asks for this terminal. Ctrl-] detaches, and frees it.\r\n`,
    );
  }
}
