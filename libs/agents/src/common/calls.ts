import type { Question } from '#domain/question';
import type { ActionResult } from '#domain/run/model/action';
import type { Reply } from '#terminal';

/** Something for which the agent waits, with no dialog on its screen. */
export interface Held {
  readonly reply: Reply;
  /** One of Belay's own tools asks, in the middle of the call. The agent takes a denial for that call's failure. */
  readonly isOwnTool?: true;
  /** If this is given, no person is asked, and it is called unless the policy answers. */
  readonly unanswered?: (() => void) | undefined;
}

/** A tool call, as the agent reports it before it runs. */
export interface AgentCall {
  /** The agent's own id, by which it reports the call's end. */
  readonly id: string;
  /** The agent's own name for the tool. */
  readonly tool: string;
  readonly question: Question;
  readonly subagent: boolean;
  /**
   * Null if the agent only announces the call. `release` lets the call go on with no decision, so the agent may still
   * ask about it.
   */
  readonly hold: (Held & { release(): void }) | null;
}

/** A permission request of an agent that draws no dialogs, as in a headless job. */
export interface HeldRequest extends Held {
  readonly question: Question;
  /** The id of the call that it is about. Without one, that call is found by its question. */
  readonly callId?: string | undefined;
}

/** Receives the tool calls of an agent. The agent's child processes can reach its channel, so any may be forged. */
export interface CallListener {
  /** The hook that reports tool calls is known to run. */
  gateProved(): void;
  /** The agent names the conversation that it holds. It may do so again and again. */
  conversing(id: string | undefined): void;
  called(call: AgentCall): void;
  /**
   * An id that is not open is ignored, so an end may be reported by several ways. `printed` is a command's output,
   * which is searched for timings and never stored.
   */
  callEnded(id: string, result: ActionResult, printed?: string): void;
  asked(request: HeldRequest): void;
  /** The agent has stopped waiting for a call's hold, or for a request. */
  abandoned(held: Held): void;
}

export const NOT_RUN: ActionResult = { outcome: 'not_run', exitCode: null };

export function exitedWith(exitCode: number): ActionResult {
  return { outcome: exitCode === 0 ? 'succeeded' : 'failed', exitCode };
}
