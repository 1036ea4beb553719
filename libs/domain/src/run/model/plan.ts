import type { TaskReason } from '../../reasons.js';
import type { Grant, Isolation } from '../../grants.js';
import type { Submitter } from './submission.js';
import type { SpendLimits } from './usage.js';

export const NEEDS = ['all', 'any'] as const;
export type Needs = (typeof NEEDS)[number];

export type TaskWork =
  | { readonly agent: string; readonly prompt: string; readonly model: string | null }
  | { readonly argv: readonly string[] };

export const TASK_ROLES = ['scan', 'change', 'verify'] as const;
export type TaskRole = (typeof TASK_ROLES)[number];

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** The model that an agent's task asks for, and who chose it. Null stands for the agent's default. */
export interface Assignment {
  readonly agent: string;
  readonly role: TaskRole;
  readonly model: string | null;
  readonly by: 'task' | 'pin' | 'default';
  /** If the provider refuses the model, the task is tried once on the agent's default. */
  readonly fallsBack: boolean;
}

export const REVIEW_VERDICTS = ['approved', 'rejected'] as const;
export type ReviewVerdict = (typeof REVIEW_VERDICTS)[number];

/** Where a task sends the work that it rejects, and how often at most. */
export interface SendBack {
  readonly to: string;
  readonly times: number;
}

/** It holds prompts, commands and variables as they were given, so it is never journaled. */
export interface ValidTask {
  readonly id: string;
  readonly work: TaskWork;
  /** In the order in which their outputs appear in its briefing. */
  readonly dependsOn: readonly string[];
  readonly needs: Needs;
  readonly grants: readonly Grant[];
  readonly retrySafe: boolean;
  /** Relative to the folder that the plan was started in, and never above it. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  // What follows is absent unless it is used, so that the hash which a client of release 0.1.0 approves still matches.
  /** It must end with a stated verdict. */
  readonly review?: true;
  readonly sendBack?: SendBack;
  readonly role?: TaskRole;
  readonly effort?: Effort;
  /** Whether it is told the rules of evidence, and how to give up. */
  readonly instructions?: boolean;
  /** Its model is the operator's choice for its role. */
  readonly isPinned?: true;
  /** Set if it is not among the plan's own `tasks`. */
  readonly added?: 'setup' | 'verifier';
}

/** Each limit on spend is absent unless it is set. */
export interface Budget extends SpendLimits {
  readonly maxTokensPerTask?: number;
  readonly workers: number;
  readonly wallMs: number;
  readonly stallMs: number;
  readonly retries: number;
  readonly launches: number;
}

/** What the operator's config has made of a plan. */
export interface Adjusted {
  /** A sentence for each change, and for each that could not be made. */
  readonly notes: readonly string[];
  /** Why it has no verifier, if it should have had one. */
  readonly verifierLeftOut?: string | undefined;
  readonly profile?: string | undefined;
}

export interface ValidPlan {
  readonly name: string;
  readonly description: string;
  readonly budget: Budget;
  /** The labels that its runner must have: the plan's own and those of all its tasks. */
  readonly labels: readonly string[];
  /** Each task comes after all that it depends on. */
  readonly tasks: readonly ValidTask[];
  /** The name for the branch with its result. Absent unless it gives one. */
  readonly branch?: string;
  /** A model that a task names itself may fall back too. */
  readonly modelFallback?: true;
  /** Set if the operator's config has changed it. An approval is of the plan as it was written. */
  readonly adjusted?: Adjusted & { readonly asWritten: ValidPlan };
}

/** A task as the journal knows it. Its session has the same id. */
export interface TaskRecord extends Pick<
  ValidTask,
  'id' | 'dependsOn' | 'needs' | 'grants' | 'retrySafe' | 'review' | 'sendBack' | 'added'
> {
  /** An `interactive` agent never exits by itself, so its task ends with its turn. */
  readonly kind: 'command' | 'agent' | 'interactive';
  /** A hash of all that decides its result. */
  readonly identity: string;
  /** It succeeded in the run that this one resumes, and is not run again. */
  readonly kept: boolean;
  /** Absent for a command, and in a run of release 0.1.0. */
  readonly assignment?: Assignment | undefined;
}

/** The source of the plan with which `doctor` tries models. Nobody means such a run by `last`. */
export const PIN_TRIAL = '/doctor';

export interface PlanRecord extends Pick<ValidPlan, 'name' | 'description'> {
  /** The plan's file, and the folder that it was started in. */
  readonly source: string;
  readonly cwd: string;
  /** A hash of the validated plan. An approval holds only for this hash. */
  readonly hash: string;
  /** Kept for a resume. A parameter that holds a secret is null, and must be given again. */
  readonly params: Readonly<Record<string, string | null>>;
  readonly budget: Budget & { readonly requestedWorkers: number };
  /** The commit that it started from, if it is in a repository. */
  readonly base: string | null;
  /** Null for a plan that only reads, which runs where it was started. */
  readonly isolation: Isolation | null;
  /** Set if its work is to end on a branch. A runner of release 0.1.0 makes none. */
  readonly delivery?: { readonly branch: string | null };
  readonly adjusted?: Adjusted | undefined;
  /** The runner's folder with a file of each task's output. */
  readonly outputs: string;
  readonly resumes: string | null;
  /** Absent unless an agent submitted it. */
  readonly submitter?: Submitter | undefined;
  readonly tasks: readonly TaskRecord[];
}

export type TaskStatus = 'succeeded' | 'failed' | 'cancelled' | 'dependency_failed' | 'budget_exhausted';

export interface TaskOutcome {
  readonly status: TaskStatus;
  readonly reason: TaskReason;
  /** Null unless its process exited by itself, with a code. */
  readonly exitCode: number | null;
  /** The dependencies that did not succeed, if it was skipped because of them. */
  readonly blockers: readonly string[];
}

/** A task that sent work back, and whether what it found was kept. */
export interface Rejection {
  readonly taskId: string;
  readonly hasOutput: boolean;
}

/** A timing in an agent's last message that its own test runs do not bear out. */
export interface TimingConflict {
  readonly name: string;
  readonly claimedMs: number;
  readonly printedMs: readonly number[];
  /** Null if several commands printed the name. */
  readonly command: string | null;
}

export type PlanStatus = 'completed' | 'partial' | 'cancelled' | 'failed';
export type TurnEnd = 'finished' | 'denied' | 'interrupted';
