import type { Exit } from '../../launch.js';
import type { PlanStatus } from './plan.js';
import type { EndReason } from '../../reasons.js';

export const HOOK_EVENTS = ['run_start', 'run_stop', 'process_start', 'process_stop'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const HOOK_TIMEOUT_MS = 30_000;
export const HOOK_OUTPUT_CHARS = 2000;

/** A hook as the journal knows it. */
export interface HookRule {
  readonly name: string;
  readonly event: HookEvent;
  /** A pattern for agent ids, with `*` for any run of characters. Null matches all. */
  readonly agent: string | null;
}

/** Its arguments may hold secrets, so it lives in the runner's memory. */
export interface HookSpec extends HookRule {
  readonly argv: readonly string[];
  readonly timeoutMs: number;
}

/** One run of one hook, with what the hook is told about its cause. */
export interface HookCall extends Pick<HookRule, 'name' | 'event'> {
  readonly process?: { readonly agentId: string; readonly number: number; readonly pid: number } & Partial<Exit>;
  /** Set for `run_stop`. */
  readonly reason?: EndReason;
  readonly plan?: PlanStatus;
}

export interface HookResult {
  /** `not_run` and `unknown` are for a runner that was lost before the claim, or after it. */
  readonly outcome: 'succeeded' | 'failed' | 'timed_out' | 'not_started' | 'not_run' | 'unknown';
  readonly exitCode: number | null;
  /** The end of what it printed, or why it could not be started. Redacted. */
  readonly output: string;
}

/** A run's hooks run one after another, in the order of what caused them, so a start always precedes its stop. */
export interface HookQueue {
  readonly rules: readonly HookRule[];
  readonly due: readonly HookCall[];
  /** The call that is under way. Its number is the `seq` of its `HookClaimed`. */
  readonly claim: { readonly number: number; readonly call: HookCall; readonly hosting: string | null } | null;
  readonly runStopsClaimed: number;
}
