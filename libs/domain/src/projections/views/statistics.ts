import type { UnreadableRun } from './run-listing.js';

export interface DecisionCounts {
  readonly allowedByPolicy: number;
  readonly deniedByPolicy: number;
  readonly allowedByPerson: number;
  readonly deniedByPerson: number;
  /** Typed text, and answers at the terminal, whose choice is not known. */
  readonly typed: number;
}

/** A projector of release 0.1.0 gives none of the optional fields. */
export interface Statistics {
  /** One for each hour in which something was decided, oldest first. `at` is the hour's start. */
  readonly hours: readonly (DecisionCounts & { readonly at: string })[];
  /** How long prompts waited for a person. A bucket begins where the one before ends, and the last has no bound. */
  readonly waits: readonly { readonly upToMs: number | null; readonly count: number }[];
  /** How many prompts nobody answered in time, so that they were denied or their run was ended. They are among `waits`. */
  readonly timedOut?: number;
  /** Who answered most often, in descending order. */
  readonly people?: readonly {
    readonly name: string;
    readonly allowed: number;
    readonly denied: number;
    readonly typed: number;
  }[];
  /** The rules that decided most often, in descending order. */
  readonly rules: readonly { readonly rule: string; readonly count: number }[];
  /** The deliveries that were ever uncertain, newest first, with those that are still open before the rest. */
  readonly uncertain: readonly {
    readonly runId: string;
    readonly deliveryId: string;
    readonly agentId: string;
    readonly at: string;
    /** Neither its runner nor an operator has yet said whether it was written. The end of its run does not close it. */
    readonly open: boolean;
  }[];
  /** False if some runs are `unread` or `unreadable`. */
  readonly complete: boolean;
  /** How many runs the index has yet to read. */
  readonly unread?: number;
  readonly unreadable?: readonly UnreadableRun[];
}
