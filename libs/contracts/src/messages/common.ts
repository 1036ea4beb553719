import {
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsObject,
  IsOptional,
  IsString,
  Length,
  Matches,
  Max,
  Min,
} from 'class-validator';
import {
  type Account,
  type Actor,
  ACTOR_NAME_CHARS_MAX,
  type AnsweredNotice,
  NOTICE_MEANS,
  type Role,
  ROLES,
  type UnixUser,
} from '#domain/actor';
import { ADAPTER_NAMES, type AdapterName } from '#agents/registry';
import type { AgentTools } from '#domain/agent-tools';
import type { HookSpec } from '#domain/run/model/hook';
import { RUN_ID } from '#domain/ids';
import type { Pipes, TaskLaunch, TerminalSize } from '#domain/launch';
import { AGENT_ID_CHARS_MAX, TERMINAL_CELLS_PER_SIDE_MAX } from '#domain/limits';
import type { InterceptPattern } from '#domain/question';
import { Holds, IsAbsolutePath, IsArgv, IsEnvironment } from '../validation/checks.js';
import { SandboxDto } from './sandbox.js';

export function IsAgentId(): PropertyDecorator {
  return Matches(new RegExp(String.raw`^(?!\s)[^\p{Cc}]{1,${AGENT_ID_CHARS_MAX}}(?<!\s)$`, 'u'), {
    message: `$property must be 1 to ${AGENT_ID_CHARS_MAX} characters, with no control character and no space at either end`,
  });
}

class AccountDto implements Account {
  @IsString() readonly issuer!: string;
  @IsString() readonly subject!: string;
}

class UnixUserDto implements UnixUser {
  @IsInt() @Min(0) readonly uid!: number;
  @IsOptional() @IsString() readonly name!: string | null;
}

class AnsweredNoticeDto implements AnsweredNotice {
  @IsString() readonly id!: string;
  @IsString() readonly webhook!: string;
  @IsIn(NOTICE_MEANS) readonly by!: AnsweredNotice['by'];
}

export class ActorDto implements Actor {
  @Length(1, ACTOR_NAME_CHARS_MAX) readonly name!: string;
  @IsIn(ROLES) readonly role!: Role;
  @Length(1, 64) readonly connection!: string;
  @IsOptional() @Holds(AccountDto) readonly account?: Account | undefined;
  @IsOptional() @Holds(UnixUserDto) readonly unixUser?: UnixUser | undefined;
  @IsOptional() @Holds(AnsweredNoticeDto) readonly notice?: AnsweredNotice | undefined;
}

export class SizeDto implements TerminalSize {
  @IsInt() @Min(2) @Max(TERMINAL_CELLS_PER_SIDE_MAX) readonly cols!: number;
  @IsInt() @Min(1) @Max(TERMINAL_CELLS_PER_SIDE_MAX) readonly rows!: number;
}

export class PipesDto implements Pipes {
  /** The caller also sends the agent's stdin. Otherwise that is empty. */
  @IsBoolean() readonly stdin!: boolean;
}

export class OfRun {
  @Matches(RUN_ID) readonly runId!: string;
}

export class OfAgent extends OfRun {
  @IsString() readonly agentId!: string;
}

export class ManifestAgent {
  @IsAgentId() readonly agentId!: string;
  @IsString() readonly name!: string;
  @IsArgv() readonly argv!: readonly string[];
  @IsAbsolutePath() readonly cwd!: string;
  /** Overrides variables of the manifest's `env`. */
  @IsEnvironment() readonly env!: Readonly<Record<string, string>>;
  @IsIn(ADAPTER_NAMES) readonly adapter!: AdapterName;
  @IsOptional() @IsObject() readonly task?: TaskLaunch;
  /** Left out unless it is used, as is `pipes`, since a runner refuses a field that it does not know. */
  @IsOptional() @IsBoolean() readonly once?: boolean;
  @IsOptional() @Holds(PipesDto) readonly pipes?: PipesDto;
  /** Only under a limit on spend. A runner that cannot meter refuses the field, and so launches nothing. */
  @IsOptional() @IsBoolean() readonly limited?: boolean;
  /** Only for a confined agent. A runner that cannot confine refuses the field, and so launches nothing. */
  @IsOptional() @Holds(SandboxDto) readonly sandbox?: SandboxDto;
  /** Only for an agent that is given `belay mcp`, since a runner that has none refuses the field. */
  @IsOptional() @IsObject() readonly tools?: AgentTools;
}

/** How to launch a run's agents, with what they share given once. It holds secrets, so it is never stored. */
export class LaunchManifest {
  @Holds(ManifestAgent, { each: true }) readonly agents!: readonly ManifestAgent[];
  /** Null stands for the runner's own environment. */
  @IsOptional() @IsEnvironment() readonly env!: Readonly<Record<string, string>> | null;
  @Holds(SizeDto) readonly size!: SizeDto;
  @IsArray() readonly hooks!: readonly HookSpec[];
  /** Only with a gate hook. A service that would allow without it refuses the field, and launches nothing. */
  @IsOptional() @IsBoolean() readonly hasGateHooks?: boolean;
  /** Where the lifecycle hooks run. */
  @IsAbsolutePath() readonly cwd!: string;
  /** How many of the agents run at once, if not all. */
  @IsOptional() @IsInt() @Min(1) readonly workers?: number;
  /** Only for a plan that release 0.1.0 would run without its checks. Its services refuse the field, and launch nothing. */
  @IsOptional() @IsIn([2]) readonly planVersion?: 2;
  @IsArray() readonly patterns!: readonly InterceptPattern[];
  @IsString({ each: true }) readonly secrets!: readonly string[];
  @IsInt() @Min(0) readonly recordingBytesMax!: number;
  /** Only if the config says, since the services of release 0.1.0 refuse the field. */
  @IsOptional() @IsBoolean() readonly keepsChanges?: boolean;
  /** The terminal that launches the run will read its output from the first byte, and must lose none. */
  @IsBoolean() readonly followed!: boolean;
}
