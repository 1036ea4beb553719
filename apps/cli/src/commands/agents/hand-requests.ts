import { optional, sleepUnlessAborted } from '../../client/best-effort.js';
import type { FoundAgent } from './find-agent.js';

const POLL_MS = 1000;

/** Tells whoever holds a terminal, once for each request, that someone else wants it. */
export async function announceHandRequests({ agent, gateway }: FoundAgent, stop: AbortSignal): Promise<void> {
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
