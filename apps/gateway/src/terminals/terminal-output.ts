import { setTimeout as sleep } from 'node:timers/promises';
import type { AttachMessage, ExitMessage, ServerMessage } from '#contracts/api/socket';
import type { Output } from '#contracts/messages/runner';
import { Refusal } from '#domain/refusals';
import type { BackendService } from '../shared/backend.service.js';

const RETRY_MS = 250;
const RENEW_MS = 3000;
const EXIT_POLL_MS = 20;
const EXIT_JOURNALED_WITHIN_MS = 15_000;

export interface Viewer {
  readonly isOpen: boolean;
  /** Resolves once the message has left, so a slow viewer is never owed a backlog. */
  send(message: ServerMessage): Promise<void>;
}

/** Sends an agent's output to one viewer, through restarts, until the agent is down for good or the viewer leaves. */
export async function streamOutput(
  attach: AttachMessage,
  runnerId: string,
  viewer: Viewer,
  backend: BackendService,
): Promise<void> {
  const { runId, agentId } = attach;
  const follower = attach.follower ?? false;
  let from = attach.from ?? null;
  let knownExit = 0;
  let told: Output['size'] | undefined;
  const read = (renewOnly = false) =>
    backend.runner(runnerId).output({ runId, agentId, follower, from, knownExit, renewOnly });

  while (viewer.isOpen) {
    const output = await read().catch((error: unknown) => Refusal.from(error) ?? new Refusal('runner_unavailable'));
    if (output instanceof Refusal) {
      const exit = output.code === 'agent_not_running' ? await exitOf(attach, null, backend) : undefined;
      if (exit) return viewer.send(exit);
      await sleep(RETRY_MS);
      continue;
    }
    const { base64, offset, redrawn, size } = output;
    if (base64 || size.cols !== told?.cols || size.rows !== told.rows) {
      told = size;
      const renewal = follower ? setInterval(() => void read(true).catch(() => undefined), RENEW_MS) : undefined;
      await viewer.send({ type: 'output', base64, offset, redrawn, size });
      clearInterval(renewal);
    }
    from = offset;
    if (!output.exit) continue;
    knownExit = output.exit.process;
    const exit = await exitOf(attach, output.exit, backend);
    if (exit) return viewer.send(exit);
  }
}

/** A viewer hears of an exit only once the views show it, and not at all if another process follows. */
async function exitOf(
  { runId, agentId }: AttachMessage,
  seen: Output['exit'],
  backend: BackendService,
): Promise<ExitMessage | undefined> {
  for (const giveUpAt = Date.now() + EXIT_JOURNALED_WITHIN_MS; ;) {
    const run = await backend.projector.status({ run: runId }).catch(() => undefined);
    const agent = run?.agents.find((view) => view.agentId === agentId);
    const endReason = run?.endReason ?? null;
    if (agent?.restarting || (seen && agent && agent.process > seen.process)) return undefined;
    if (agent && ['exited', 'stopped', 'failed', 'lost'].includes(agent.status)) {
      return { type: 'exit', status: agent.status, exitCode: agent.exitCode, signal: agent.signal, endReason };
    }
    if (!seen) return undefined;
    if (run?.journalFailed || Date.now() > giveUpAt) {
      return { type: 'exit', status: 'exited', exitCode: seen.exitCode, signal: seen.signal, endReason };
    }
    await sleep(EXIT_POLL_MS);
  }
}
