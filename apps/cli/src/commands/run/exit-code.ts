import { constants } from 'node:os';
import type { ExitMessage } from '#contracts/api/socket';
import { endReasonInWords, isSpendLimit, taskReasonInWords, type TaskReason } from '#domain/reasons';
import { Failure } from '#platform/failure';

/** The exit code of `belay run`. It throws where the agent's own code would mislead. */
export function exitCodeOf(exit: ExitMessage, once: boolean): number {
  const { status, exitCode, signal, endReason, turn } = exit;
  if (endReason === 'prompt_timeout')
    throw new Failure('prompt_timeout', 'A prompt waited longer than --prompt-timeout, so the run was ended.');
  if (endReason && isSpendLimit(endReason))
    throw new Failure(
      endReason,
      `The run was ended, because ${endReasonInWords(endReason)}. \`belay usage last\` shows what it spent.`,
    );
  if (exit.stopReason === 'gate_missing')
    throw new Failure(
      'gate_missing',
      "The agent's hook never called in, and require_gate or a limit on its spend needs it.",
    );
  if (turn === 'finished') return 0;
  if (status === 'lost')
    throw new Failure('process_lost', 'The agent was lost with its runner, so how it ended is not known.');
  const own = signal === null ? (exitCode ?? 1) : signalExit(signal);
  if (!once) return own;
  const unfinished = status === 'stopped' ? 'it was stopped first' : `it exited first, with code ${own}`;
  const why = turn ? inWords(turn === 'denied' ? 'denied' : 'turn_interrupted') : unfinished;
  throw new Failure('turn_unfinished', `The agent did not finish: ${why}.`);
}

const inWords = (reason: TaskReason) => taskReasonInWords({ reason, exitCode: null, blockers: [] });

/** The exit code that a shell gives a process which this signal killed. */
export function signalExit(signal: string): number {
  return 128 + (Object.entries(constants.signals).find(([name]) => name === signal)?.[1] ?? 0);
}
