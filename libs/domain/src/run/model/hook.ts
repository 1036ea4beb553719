import type { Exit } from '../../launch.js';
import type { PlanStatus } from './plan.js';
import type { EndReason, HookVeto, Reason } from '../../reasons.js';

export const LIFECYCLE_EVENTS = ['run_start', 'run_stop', 'process_start', 'process_stop'] as const;
/** A gate hook can veto an automatic allow. */
export const GATE_EVENT = 'before_allow';
/** Nothing waits for an advisory hook, and nothing depends on its result. */
export const ADVISORY_EVENTS = ['after_delivery', 'after_task'] as const;
export type HookEvent = (typeof LIFECYCLE_EVENTS)[number] | typeof GATE_EVENT | (typeof ADVISORY_EVENTS)[number];
export const HOOK_EVENTS = [...LIFECYCLE_EVENTS, GATE_EVENT, ...ADVISORY_EVENTS] as const;

export const isLifecycleEvent = (event: HookEvent): boolean => LIFECYCLE_EVENTS.some((each) => each === event);

export const HOOK_TIMEOUT_MS = 30_000;
export const HOOK_OUTPUT_CHARS = 2000;
export const VETO_CHARS = 500;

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

/** Why a prompt or a call would go ahead without a person. */
export interface Grounds {
  readonly rule: string | null;
  readonly reason: Reason;
  /** No rule covers this call, so it would be left to the agent. */
  readonly unasked: boolean;
}

/** A tool call that waits for the gate hooks. It becomes an action once they have judged it. */
export interface CallAtHooks extends Grounds {
  readonly actionId: string;
  readonly summary: string;
}

/** What the runner is asked: to show one prompt or call to each of these gate hooks. */
export interface GateRequest extends Grounds {
  /** Of the prompt, or of the call. */
  readonly id: string;
  readonly hooks: readonly string[];
}

/** The gate hooks that exited with 0, and the one after them that did not. */
export interface GateResult {
  readonly passed: readonly string[];
  readonly veto: HookVeto | null;
}

/** One run of an advisory hook, with all that it is told. */
export interface AdvisoryCall extends Pick<HookRule, 'name' | 'event'> {
  readonly agentId: string;
  readonly details: object;
}

/** A run's lifecycle hooks run one after another, in the order of what caused them, so a start always precedes its stop. */
export interface HookQueue {
  readonly rules: readonly HookRule[];
  /** The names of the gate hooks among them, which run apart from this queue. */
  readonly gates: readonly string[];
  readonly due: readonly HookCall[];
  /** The call that is under way. Its number is the `seq` of its `HookClaimed`. */
  readonly claim: { readonly number: number; readonly call: HookCall; readonly hosting: string | null } | null;
  readonly runStopsClaimed: number;
}
