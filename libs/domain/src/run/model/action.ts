import type { Actor } from '../../actor.js';
import type { PromptKind } from '../../question.js';

/**
 * What Belay sees of an agent. `actions`: every tool call, before it runs. `prompts`: what the agent asks about, as it
 * reports that itself. `screen`: only what can be read off its terminal.
 */
export const COVERAGES = ['actions', 'prompts', 'screen'] as const;
export type Coverage = (typeof COVERAGES)[number];

/** `awaited`: the agent's hook is set up, and has yet to call in. `missing`: it may act without Belay's knowledge. */
export const GATE_STATES = ['awaited', 'missing'] as const;
export type GateState = (typeof GATE_STATES)[number];

/**
 * What the gate did with a call. `allowed` and `unasked` release it to the agent, which may still ask about it. `held`
 * opens a prompt with the same id. `stopped` never releases it, since the agent is being stopped. `observed` is a call
 * that the agent only announced, and that nothing could hold.
 */
export type GateVerdict = 'allowed' | 'unasked' | 'held' | 'stopped' | 'observed';

/** What a list of actions says of each. */
export const ACTION_VERDICTS = ['allowed', 'denied', 'unasked', 'waiting', 'unknown'] as const;

/** `finished`: it ran, and the agent does not say how it went. */
export const ACTION_OUTCOMES = ['succeeded', 'failed', 'finished', 'not_run', 'unknown'] as const;
export type ActionOutcome = (typeof ACTION_OUTCOMES)[number];

export interface ActionResult {
  readonly outcome: ActionOutcome;
  /** Null unless it was a command whose exit code the agent reported. */
  readonly exitCode: number | null;
}

/** A tool call whose end has not been reported. */
export interface OpenAction {
  readonly id: string;
  readonly kind: PromptKind;
  readonly summary: string;
  readonly gate: GateVerdict;
  /** Who allowed it while it was held, so that the agent's own question about it needs no second answer. */
  readonly approvedBy: readonly Actor[];
}

export const hasRun = ({ outcome }: Pick<ActionResult, 'outcome'>): boolean =>
  outcome !== 'not_run' && outcome !== 'unknown';
