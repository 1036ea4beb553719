import {
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsObject,
  IsOptional,
  IsString,
  Length,
  Matches,
  Min,
} from 'class-validator';
import { KEYS_CHARS_MAX } from '#domain/limits';
import type { PersonCommand } from '#domain/run/model/commands';
import type { Policies } from '#domain/run/model/events';
import type { Fact } from '#domain/run/model/facts';
import type { Outcome } from '#domain/run/model/finding';
import { RUNNER_ID } from './runner-ids.js';
import { Holds } from '../validation/checks.js';
import type { FurnishOrder } from './runner.js';
import type { Service } from './service.js';
import { ActorDto, LaunchManifest, OfAgent, OfRun, SizeDto } from './common.js';

/** The others carry something that the domain never sees, and have requests of their own. */
const PLAIN_COMMANDS = [
  'Answer',
  'SendLine',
  'Resolve',
  'Start',
  'Stop',
  'Restart',
  'End',
  'Thaw',
  'Pause',
  'Unpause',
  'ReloadPolicy',
  'HoldHand',
  'RenewHand',
  'ReleaseHand',
  'RequestHand',
  'GrantHand',
  'DeclineHand',
  'RecordEntry',
] as const;

export type PlainCommand = Extract<PersonCommand, { type: (typeof PLAIN_COMMANDS)[number] }>;

class CommandDto {
  @IsIn(PLAIN_COMMANDS) readonly type!: string;
  @Holds(ActorDto) readonly actor!: ActorDto;
  @IsOptional() @IsString() readonly agentId?: string;
  @IsOptional() @IsString() readonly promptId?: string;
  @IsOptional() @IsString() readonly deliveryId?: string;
  @IsOptional() @IsObject() readonly answer?: object;
  @IsOptional() @IsString() readonly text?: string;
  @IsOptional() @IsIn(['written', 'not_written']) readonly as?: string;
  @IsOptional() @IsString() readonly requestId?: string;
  @IsOptional() @IsString() readonly to?: string;
  @IsOptional() @IsString() readonly entry?: string;
  @IsOptional() @IsObject() readonly policy?: object;
  @IsOptional() @IsArray() readonly tightened?: unknown[];
}

export class StartRunRequest {
  @Matches(RUNNER_ID) readonly runnerId!: string;
  @Holds(ActorDto) readonly actor!: ActorDto;
  @Holds(LaunchManifest) readonly plan!: LaunchManifest;
  /** For a run that is a plan. */
  @IsOptional() @IsObject() readonly execution?: { readonly record: FurnishOrder['plan']; readonly isNewTree: boolean };
  @IsObject() readonly policies!: Policies;
  @IsOptional() @IsInt() @Min(1) readonly promptTimeoutMs!: number | null;
  @IsNumber() readonly expiresAt!: number;
}

export class CommandRequest extends OfRun {
  @Holds(CommandDto) readonly command!: PlainCommand;
  /** With Start or Restart, launch specs to replace those that a lost runner held. */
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
  /** The newest that the runner has heard from. */
  @IsInt() @Min(0) readonly epoch!: number;
  @IsInt() @Min(1) readonly first!: number;
  @IsObject({ each: true }) @IsArray() readonly facts!: readonly Fact[];
}

export interface Receipt {
  readonly runId: string;
  readonly deliveryId?: string;
  readonly outcome?: Outcome;
}

export interface Acknowledgement {
  readonly epoch: number;
  /** The prompts among the facts that were for the policy alone, and that it did not answer. */
  readonly leftToDialog: readonly string[];
}

export interface SupervisorApi {
  startRun(request: StartRunRequest): Promise<Receipt>;
  /** Resolves once the command has had its effect. */
  command(request: CommandRequest): Promise<Receipt>;
  type(request: KeysRequest): Promise<void>;
  resize(request: ResizeRequest): Promise<void>;
  /** Resolving acknowledges the facts: what they caused is on disk. */
  facts(report: FactsReport): Promise<Acknowledgement>;
}

export function supervisorService(id: string): Service<SupervisorApi> {
  return {
    address: `supervisor.${id}`,
    unavailable: 'supervisor_unavailable',
    // A command may wait out the journal's ten seconds of retries, and then a stop's grace. A start may wait for a worktree.
    timeoutsMs: { startRun: 55_000, command: 20_000, type: 12_000, resize: 4000, facts: 1500 },
  };
}
