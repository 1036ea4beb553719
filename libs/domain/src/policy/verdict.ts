import type { ChosenOption } from '../menu.js';
import type { PromptKind } from '../question.js';
import type { Reason } from '../reasons.js';

export type Action = 'allow' | 'ask' | 'deny';

/** What the policy makes of one question on its own, before a session's limits, hand and repeats are considered. */
export interface Verdict {
  readonly action: Action;
  /** What the rules alone would have done. */
  readonly proposedAction: Action;
  readonly rule: string | null;
  readonly reason: Reason;
  /** What the reason means for this very command, in sentences. It may quote the command, unredacted. */
  readonly why?: string;
  /** What an allow chooses from a menu. */
  readonly options?: readonly ChosenOption[];
}

export interface PartVerdict extends Verdict {
  readonly kind: PromptKind;
  /** Unredacted. */
  readonly text: string;
}

/** The part of a policy that depends on a session's history, which the run applies. */
export interface PolicyLimits {
  /** 0 is unlimited. */
  readonly maxConsecutive: number;
  /** 0 is unlimited. */
  readonly perMinute: number;
  /** How long after an answer the same question goes to a person. 0 means the default, so it cannot be turned off. */
  readonly repeatWindowMs: number;
  /** When a prompt that nobody answered is denied. Null waits for ever. */
  readonly denyUnansweredAfterMs: number | null;
}
