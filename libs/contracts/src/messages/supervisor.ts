import { IsBoolean, IsInt, IsNumber, IsObject, IsOptional, IsString, Length, Matches, Min } from 'class-validator';
import { KEYS_CHARS_MAX } from '#domain/limits';
import type { Fact } from '#domain/run/model/facts';
import type { Outcome } from '#domain/run/model/finding';
import type { ChainEnd } from '#journal';
import type { Spending } from '#domain/run/model/usage';
import { Holds, HoldsOneOf } from '../validation/checks.js';
import { COMMANDS, type PlainCommand } from './commands.js';
import { FACTS } from './facts.js';
import { PoliciesDto } from './policy.js';
import { RUNNER_ID } from './runner-ids.js';
import type { WorkspaceOrder } from './runner.js';
import type { Service } from './service.js';
import { SUBMISSION_TIMEOUTS_MS, type SubmissionsApi } from './submissions.js';
import { ActorDto, LaunchManifest, OfAgent, OfRun, SizeDto } from './common.js';
import type { RememberedRule } from '#domain/policy/remembered-rule';

export class StartRunRequest {
  @Matches(RUNNER_ID) readonly runnerId!: string;
  @Holds(ActorDto) readonly actor!: ActorDto;
  /** The manifest. Released services know the field by this name, though it has nothing to do with plans of tasks. */
  @Holds(LaunchManifest) readonly plan!: LaunchManifest;
  /** Set when the run executes a plan of tasks. */
  @IsOptional() @IsObject() readonly execution?: {
    readonly record: WorkspaceOrder['plan'];
    readonly isNewTree: boolean;
  };
  @Holds(PoliciesDto) readonly policies!: PoliciesDto;
  @IsOptional() @IsInt() @Min(1) readonly promptTimeoutMs!: number | null;
  /** Left out unless it is used, since a supervisor refuses a field that it does not know. */
  @IsOptional() @IsObject() readonly spending?: Spending;
  @IsNumber() readonly expiresAt!: number;
}

export class CommandRequest extends OfRun {
  @HoldsOneOf(COMMANDS) readonly command!: PlainCommand;
  /** With Start or Restart: a manifest to launch from, if the runner was restarted and has lost its own. */
  @IsOptional() @Holds(LaunchManifest) readonly plan?: LaunchManifest;
  /** A request that was held up past this time is not carried out, since its sender may have given up on it. */
  @IsNumber() readonly expiresAt!: number;
}

export class KeysRequest extends OfAgent {
  @Holds(ActorDto) readonly actor!: ActorDto;
  @Length(1, KEYS_CHARS_MAX) readonly keys!: string;
  @IsBoolean() readonly chat!: boolean;
  @IsNumber() readonly expiresAt!: number;
}

export class ResizeRequest extends OfAgent {
  @Holds(ActorDto) readonly actor!: ActorDto;
  @Holds(SizeDto) readonly size!: SizeDto;
}

export class FactsReport extends OfRun {
  @IsString() readonly hosting!: string;
  /** The newest epoch that the runner has seen for this run. */
  @IsInt() @Min(0) readonly epoch!: number;
  /** The number of the first fact, counted from 1 within the hosting. */
  @IsInt() @Min(1) readonly first!: number;
  @HoldsOneOf(FACTS, { each: true }) readonly facts!: readonly Fact[];
}

export class ForgetRequest {
  @IsString() readonly ruleId!: string;
  @Holds(ActorDto) readonly actor!: ActorDto;
  @IsNumber() readonly expiresAt!: number;
}

export interface Receipt {
  readonly runId: string;
  readonly deliveryId?: string;
  readonly outcome?: Outcome;
  /** After an allow that was counted, and sent nothing yet: how many more people must allow. */
  readonly approvalsMissing?: number;
  /** The rules that an allow added. */
  readonly remembered?: readonly RememberedRule[];
  readonly forgotten?: RememberedRule;
}

export interface Acknowledgement {
  readonly epoch: number;
  /** Prompts of this batch that only the policy could answer, and that it did not. Their agents now draw a dialog. */
  readonly leftToDialog: readonly string[];
  /** Tool calls of this batch that are now in the journal, and may go ahead. Belay 0.1.0 leaves it out. */
  readonly released?: readonly string[];
  /** The run's last event on disk. Belay 0.1.0 leaves it out. */
  readonly head?: ChainEnd | undefined;
}

export interface SupervisorApi extends SubmissionsApi {
  startRun(request: StartRunRequest): Promise<Receipt>;
  /** Resolves once the command has had its effect. */
  command(request: CommandRequest): Promise<Receipt>;
  type(request: KeysRequest): Promise<void>;
  resize(request: ResizeRequest): Promise<void>;
  projectRules(query: object): Promise<readonly RememberedRule[]>;
  /** `rule` is null if no project has it. */
  forgetProjectRule(request: ForgetRequest): Promise<{ readonly rule: RememberedRule | null }>;
  /** Resolving acknowledges the facts: what they caused is on disk. */
  facts(report: FactsReport): Promise<Acknowledgement>;
}

/** What the gateway may ask for. The rest is the runners'. */
export type PeoplesRequests = Omit<SupervisorApi, 'facts' | keyof SubmissionsApi>;

export function supervisorService(id: string): Service<SupervisorApi> {
  return {
    address: `supervisor.${id}`,
    unavailable: 'supervisor_unavailable',
    // A command may wait out the journal's ten seconds of retries, and then a stop's grace. A start may wait for a worktree.
    timeoutsMs: {
      startRun: 55_000,
      command: 20_000,
      type: 12_000,
      resize: 4000,
      facts: 1500,
      projectRules: 4000,
      forgetProjectRule: 20_000,
      ...SUBMISSION_TIMEOUTS_MS,
    },
  };
}
