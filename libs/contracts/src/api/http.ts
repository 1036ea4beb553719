import {
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsOptional,
  IsString,
  Matches,
  Max,
  Min,
  ValidateIf,
} from 'class-validator';
import { type Role, ROLES } from '#domain/actor';
import { ADAPTER_NAMES, type AdapterName } from '#agents/registry';
import { type Choice, CHOICES } from '#domain/question';
import type { RefusalCode } from '#domain/refusals';
import type { Resolution } from '#domain/run/model/events';
import type { PromptView } from '#domain/projections/views/views';
import { TOKEN_LIFE_MS_MAX, TOKEN_NAME } from './access.js';
import type { RequestDetails } from '../messages/runner.js';
import { LABEL } from '../messages/runner-ids.js';
import { IsAgentId, PipesDto, SizeDto } from '../messages/common.js';
import { AreOptionNames, Holds, IsAbsolutePath, IsArgv, IsEnvironment } from '../validation/checks.js';
import { REMEMBER_SCOPES, type RememberScope } from '#domain/policy/remembered-rule';

/** The body of every reply that is not a success. */
export interface Refused {
  readonly error: {
    readonly code: RefusalCode;
    /** Says what to do next. */
    readonly message: string;
    /** Set, along with `outcome`, if a delivery was journaled before it failed. */
    readonly deliveryId?: string;
    readonly outcome?: string;
  };
}

export class ConfigText {
  /** Names the file in errors, and anchors its relative paths. */
  @IsAbsolutePath() readonly path!: string;
  @IsString() readonly text!: string;
}

export class CommandToRun {
  @IsArgv() readonly argv!: readonly string[];
  @IsOptional() @IsAgentId() readonly name?: string | undefined;
  @IsOptional() @IsIn(ADAPTER_NAMES) readonly adapter?: AdapterName | undefined;
  /** The labels that its runner must have. */
  @IsOptional() @IsArray() @Matches(LABEL, { each: true }) readonly labels?: readonly string[] | undefined;
}

export class LaunchBody {
  /** The name of the caller's host. A runner there is chosen before any other. */
  @IsOptional() @IsString() readonly machine?: string | undefined;
  /** Without one, the config's agents are launched. */
  @IsOptional() @Holds(CommandToRun) readonly command?: CommandToRun | undefined;
  @IsAbsolutePath() readonly cwd!: string;
  @IsEnvironment() readonly env!: Readonly<Record<string, string>>;
  /** Without one, a person is asked about every prompt. */
  @IsOptional() @Holds(ConfigText) readonly config?: ConfigText | undefined;
  @IsOptional() @Holds(SizeDto) readonly size?: SizeDto | undefined;
  @IsOptional() @IsInt() @Min(1) readonly promptTimeoutMs?: number | undefined;
  /** Ends the run once its agents have spent this many tokens, cached ones included. */
  @IsOptional() @IsInt() @Min(1) readonly maxTokens?: number | undefined;
  /** The same for their estimated cost, in dollars. */
  @IsOptional() @IsNumber() @Min(0.000001) readonly maxCostUsd?: number | undefined;
  /** The caller will attach as the follower, so output is kept for it from the first byte. */
  @IsOptional() @IsBoolean() readonly followed?: boolean;
  /** Ends the agent of `command`, and the run, when its first turn ends. Its last message is the follower's `stdout`. */
  @IsOptional() @IsBoolean() readonly once?: boolean | undefined;
  /** For a headless `command`: the follower will read its `stdout` and `stderr`, in place of its terminal. */
  @IsOptional() @Holds(PipesDto) readonly pipes?: PipesDto | undefined;
  /** Confines the agents or not, whatever the config says. Only the owner's token can turn the sandbox off. */
  @IsOptional() @IsBoolean() readonly sandbox?: boolean | undefined;
}

export interface Launched {
  readonly runId: string;
  readonly runnerId: string;
  /** The name of the runner's host. */
  readonly machine: string;
  readonly agentIds: readonly string[];
  /** Warnings for the user from reading the config, such as a setting that was ignored. */
  readonly notices: readonly string[];
}

export class PlanBody {
  /** The plan's file. */
  @Holds(ConfigText) readonly plan!: ConfigText;
  @IsOptional() @IsEnvironment() readonly params?: Readonly<Record<string, string>> | undefined;
  /** The hash of the admitted plan. A plan that can write does not start without it. */
  @IsOptional() @IsString() readonly approved?: string | undefined;
  /** Starts nothing. It is refused as a launch would be, and with `plan_not_approved` if nothing else is in the way. */
  @IsOptional() @IsBoolean() readonly checkOnly?: boolean | undefined;
  /** One of the config's `plans.profiles`, or `off`. */
  @IsOptional() @IsString() readonly profile?: string | undefined;
  /** An ended run of this plan. Its tasks that succeeded and have not changed are not run again. */
  @IsOptional() @IsString() readonly resumes?: string | undefined;
  /** An ended run of this plan. Nothing of it is kept, and every task is run again. */
  @IsOptional() @IsString() readonly restarts?: string | undefined;
  @IsOptional() @IsString() readonly machine?: string | undefined;
  @IsAbsolutePath() readonly cwd!: string;
  @IsEnvironment() readonly env!: Readonly<Record<string, string>>;
  @IsOptional() @Holds(ConfigText) readonly config?: ConfigText | undefined;
  @IsOptional() @IsInt() @Min(1) readonly promptTimeoutMs?: number | undefined;
  /** Confines the agents or not, whatever the config says. Only the owner's token can turn the sandbox off. */
  @IsOptional() @IsBoolean() readonly sandbox?: boolean | undefined;
}

export interface PlanLaunched extends Launched {
  readonly status: 'not_finished';
  /** What the server's config has changed in the plan, or could not. */
  readonly adjustments?: readonly string[] | undefined;
}

export type Reloaded = Pick<Launched, 'runId' | 'notices'>;

export class StartBody {
  /** Used only if the runner has lost the agent's launch spec, or with `replaces`. */
  @IsOptional() @Holds(LaunchBody) readonly launch?: LaunchBody | undefined;
  /** For an agent that is down: `launch` takes the place of the spec that its runner has. */
  @IsOptional() @IsBoolean() readonly replaces?: boolean;
}

export class PolicyBody {
  @Holds(ConfigText) readonly config!: ConfigText;
}

/** One of a decision, a text, options, and Enter. */
export class AnswerBody {
  @ValidateIf(({ text, options, enter }: AnswerBody) => typeof text !== 'string' && !options && !enter)
  @IsIn(CHOICES)
  readonly decision?: Choice;
  @IsOptional() @IsString() readonly text?: string;
  /** For a prompt that takes text: press only Enter, which a blank text does not do. */
  @IsOptional() @IsIn([true]) readonly enter?: true;
  /** For a menu: the option to choose, or all that are to be ticked. Each is its number, from 1, or its label. */
  @IsOptional() @IsArray() @AreOptionNames() readonly options?: readonly (number | string)[];
  /** For a prompt that is `cut`: the receipt that came with all of it. */
  @IsOptional() @IsString() readonly receipt?: string | undefined;
  /** With a denial: one line that tells the agent why. It is journaled, redacted. */
  @IsOptional() @IsString() readonly reason?: string;
  /** With an allow: keeps the rules of the prompt's `proposal`, for its run or for its project. */
  @IsOptional() @IsIn(REMEMBER_SCOPES) readonly remember?: RememberScope | undefined;
}

export class NoticeBody {
  /** The secret in a notice's link or button. */
  @IsString() readonly pass!: string;
}

export class NoticeAnswerBody extends NoticeBody {
  @IsIn(CHOICES) readonly decision!: Choice;
}

export interface NoticePrompt {
  readonly prompt: PromptView;
  readonly project: string | null;
  /** What the link may still answer. */
  readonly decisions: readonly Choice[];
  readonly webhook: string;
  readonly expiresAt: string;
}

export class LineBody {
  @IsString() readonly text!: string;
  /** Chosen by the sender. A request that repeats the id of the agent's last line is refused, so no line is sent twice. */
  @IsOptional() @Matches(/^[\w-]{1,64}$/) readonly requestId?: string;
}

export class ResolveBody {
  @IsIn(['written', 'not_written']) readonly as!: Resolution;
}

export interface PromptInFull extends PromptView, RequestDetails {
  /** Redacted. Null for a credential, or when the runner does not answer. */
  readonly screen: string | null;
  /** Given with a request that is longer than the journal keeps, and here whole. Any answer but a denial must carry it. */
  readonly receipt?: string;
}

export interface ConfiguredAgent {
  readonly id: string;
  readonly name: string;
  readonly adapter: string;
}

export class TokenBody {
  @Matches(TOKEN_NAME, { message: 'name must be 1 to 64 letters, digits and _.@+-' }) readonly name!: string;
  @IsIn(ROLES) readonly role!: Role;
  /** Lets an operator run any command, under a policy no looser than the server's. */
  @IsOptional() @IsBoolean() readonly launch?: boolean;
  /** Without it, the token lasts until it is revoked. */
  @IsOptional() @IsInt() @Min(1) @Max(TOKEN_LIFE_MS_MAX) readonly expiresInMs?: number | undefined;
}

export class SignInBody {
  @IsString() readonly ticket!: string;
  /** The query of the address that the provider sent the browser back to. */
  @IsString() readonly query!: string;
}
