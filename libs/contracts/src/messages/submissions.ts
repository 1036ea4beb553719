import { IsBoolean, IsInt, IsNumber, IsObject, IsOptional, IsString, Matches, Min } from 'class-validator';
import type { Isolation } from '#domain/grants';
import { RUN_ID } from '#domain/ids';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { Headroom } from '#domain/run/submissions/headroom';
import { Holds } from '../validation/checks.js';
import { LaunchManifest, OfAgent } from './common.js';
import type { WorkspaceOrder } from './runner.js';

class FromAgent extends OfAgent {
  @IsString() readonly hosting!: string;
}

export class HeadroomQuery extends FromAgent {
  @IsString() readonly callId!: string;
  @IsInt() @Min(1) readonly launchesMax!: number;
}

export interface SubmitterState {
  readonly headroom: Headroom;
  /** The worktree that the agent works in. */
  readonly isolation: Isolation | null;
  /** Set if this very call has submitted its plan already. */
  readonly planRunId?: string | undefined;
}

export class SubmitPlanRequest extends HeadroomQuery {
  /** Random, and known to the sender alone. The run's own runner is asked whether it is waiting for this request. */
  @IsString() readonly nonce!: string;
  @IsInt() @Min(1) readonly process!: number;
  @Holds(LaunchManifest) readonly manifest!: LaunchManifest;
  @IsObject() readonly plan!: WorkspaceOrder['plan'];
  @IsBoolean() readonly approvesEvery!: boolean;
  /** The prompt at which a person approved it. */
  @IsOptional() @IsString() readonly promptId!: string | null;
  @IsNumber() readonly expiresAt!: number;
}

export class OfSubmittedPlan extends FromAgent {
  @Matches(RUN_ID) readonly planRunId!: string;
}

export interface SubmittedPlanState {
  /** Null while it is being started, and if it never was. */
  readonly plan: PlanView | null;
  readonly hasEnded: boolean;
}

/** What a runner asks of the supervisor for an agent that has `belay mcp`. */
export interface SubmissionsApi {
  headroom(query: HeadroomQuery): Promise<SubmitterState>;
  submitPlan(request: SubmitPlanRequest): Promise<{ readonly planRunId: string }>;
  submittedPlan(query: OfSubmittedPlan): Promise<SubmittedPlanState>;
  stopSubmittedPlan(request: OfSubmittedPlan): Promise<void>;
  /** `isFirst` holds for at most one request, once the plan has ended. */
  deliverSubmittedPlan(request: OfSubmittedPlan): Promise<{ readonly isFirst: boolean }>;
}

export const SUBMISSION_TIMEOUTS_MS: Readonly<Record<keyof SubmissionsApi, number>> = {
  headroom: 4000,
  submitPlan: 55_000,
  submittedPlan: 12_000,
  stopSubmittedPlan: 20_000,
  deliverSubmittedPlan: 20_000,
};
