import type { Actor } from '../../actor.js';
import type { SpendLimits } from './usage.js';

/** The agent that submitted a plan. */
export interface Submitter {
  readonly runId: string;
  readonly agentId: string;
  /** 1 if a person started the agent's run, and one more for each submitted plan in between. */
  readonly depth: number;
}

/** The part of its submitter's limits that a plan may use up, with all the plans below it. */
export interface Share extends SpendLimits {
  readonly launches: number;
}

/** What a plan did use up, with all the plans below it. A cost is null if a model had no price. */
export interface Charge {
  readonly launches: number;
  readonly tokens: number;
  readonly costMicros: number | null;
}

/** A plan, as the run of its submitter knows it. */
export interface SubmittedPlan {
  readonly planRunId: string;
  /** The tool call that submitted it, by which a repeat of that call is known. */
  readonly callId: string;
  /** Of the supervisor that was to start it. */
  readonly epoch: number;
  readonly share: Share;
  /** Null until it has ended. */
  readonly charge: Charge | null;
  readonly isToStop: boolean;
  readonly isDelivered: boolean;
}

export interface Submissions {
  /** Each is good for one plan. */
  readonly approvals: readonly { readonly promptId: string; readonly by: Actor }[];
  readonly plans: readonly SubmittedPlan[];
}
