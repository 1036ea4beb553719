import { setTimeout as sleep } from 'node:timers/promises';
import type { AttachMessage, ExitMessage, ServerMessage } from '#contracts/api/socket';
import type { Output, OutputRequest } from '#contracts/messages/runner';
import { DEFAULT_SIZE } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import { logFailure, pollUntil } from '#platform/retry';
import type { BackendService } from '../shared/backend.service.js';
import type { OutputReader } from './output-reader.js';

const RETRY_MS = 250;
const RENEW_MS = 3000;
const EXIT_WAIT = {
  what: 'waiting for an exit to be journaled',
  forMs: 15_000,
  firstMs: 2,
  everyMs: 20,
  finishLastTry: true,
};

export interface Viewer {
  readonly isOpen: boolean;
  /** Resolves once the message has been written, so that no backlog builds up for a slow viewer. */
  send(message: ServerMessage): Promise<void>;
}

/** Sends an agent's output to one viewer, through restarts, until the agent is down for good or the viewer leaves. */
export async function streamOutput(
  attach: AttachMessage,
  reader: OutputReader,
  viewer: Viewer,
  backend: BackendService,
): Promise<void> {
  const { runId, agentId, stream } = attach;
  const follower = attach.follower ?? false;
  let from = attach.from ?? null;
  let knownExit = 0;
  let sentSize: Output['size'] | undefined;
  const read = (extra: Pick<OutputRequest, 'renewOnly' | 'more'>) =>
    reader.read({ from, knownExit, renewOnly: false, ...extra });
  let isFailing = false;

  while (viewer.isOpen) {
    const output = await readWhole(read).catch(
      (error: unknown) => Refusal.from(error) ?? new Refusal('runner_unavailable'),
    );
    if (output instanceof Refusal) {
      if (stream && output.code === 'request_invalid')
        return viewer.send({ type: 'refused', of: 'attach', code: output.code, message: output.message });
      const exit = output.code === 'agent_not_running' ? await exitOf(attach, null, backend) : undefined;
      // The runner has forgotten an agent that ended, and with it whatever of the stream was still unread.
      if (stream && exit && exit.status !== 'lost')
        await viewer.send({ type: 'output', base64: '', offset: from ?? 0, redrawn: true, size: DEFAULT_SIZE });
      if (exit) return viewer.send(exit);
      if (!isFailing && output.code !== 'agent_not_running')
        backend.log.warn('A terminal cannot be read, and is tried again', { runId, agentId, code: output.code });
      isFailing = true;
      await sleep(RETRY_MS);
      continue;
    }
    isFailing = false;
    const { base64, offset, redrawn, size } = output;
    if (base64 || (stream && redrawn) || size.cols !== sentSize?.cols || size.rows !== sentSize.rows) {
      sentSize = size;
      // The runner keeps output only for a follower that keeps reading, so it is renewed while the send is blocked.
      const renew = () => void read({ renewOnly: true }).catch(logFailure(backend.log, 'Renewing a follower'));
      const renewal = follower ? setInterval(renew, RENEW_MS) : undefined;
      await viewer.send({ type: 'output', base64, offset, redrawn, size });
      clearInterval(renewal);
    }
    from = offset;
    if (output.suspended && attach.suspends) await viewer.send({ type: 'suspended' });
    if (!output.exit) continue;
    knownExit = output.exit.process;
    const exit = await exitOf(attach, output.exit, backend);
    if (exit) return viewer.send(exit);
  }
}

/** Joins a drawing's pieces, so that a viewer that reconnects never has half a screen. */
async function readWhole(read: (extra: Pick<OutputRequest, 'more'>) => Promise<Output>): Promise<Output> {
  let output = await read({});
  while (output.more) {
    const piece = await read({ more: output.more });
    output = piece.redrawn ? piece : { ...piece, base64: output.base64 + piece.base64, redrawn: true };
  }
  return output;
}

/** The message for an exit that the runner has `seen`, once the views show it. There is none if the agent restarts. */
async function exitOf(
  { runId, agentId }: AttachMessage,
  seen: Output['exit'],
  backend: BackendService,
): Promise<ExitMessage | undefined> {
  let endReason: ExitMessage['endReason'] = null;
  const check = async (): Promise<ExitMessage | 'no_exit' | 'not_journaled' | undefined> => {
    const run = await backend.projector.status({ run: runId }).catch(logFailure(backend.log, "Reading a run's status"));
    const agent = run?.agents.find((view) => view.agentId === agentId);
    endReason = run?.endReason ?? null;
    if (agent?.restarting || (seen && agent && agent.process > seen.process)) return 'no_exit';
    if (agent && ['exited', 'stopped', 'failed', 'lost'].includes(agent.status)) {
      const { status, exitCode, signal, notes, turn, stopReason } = agent;
      const more = { ...(notes.length > 0 && { notes }), ...(turn && { turn }), ...(stopReason && { stopReason }) };
      return { type: 'exit', status, exitCode, signal, endReason, ...more };
    }
    if (!seen) return 'no_exit';
    return run?.journalFailed ? 'not_journaled' : undefined;
  };
  const found = await pollUntil(check, { ...EXIT_WAIT, log: backend.log });
  if (typeof found === 'object') return found;
  if (found === 'no_exit' || !seen) return undefined;
  return { type: 'exit', status: 'exited', exitCode: seen.exitCode, signal: seen.signal, endReason };
}
