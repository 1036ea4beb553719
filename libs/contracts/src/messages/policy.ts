import { IsBoolean, IsIn, IsNumber, IsOptional, IsString } from 'class-validator';
import {
  type Cover,
  COVERS,
  EVENT_TYPES,
  GUARDRAIL_KEYS,
  type GuardrailKey,
  type Guardrails,
  type Match,
  type Policy,
  type Rule,
  STRICTNESS,
  TRAITS,
  UNASKED,
  type Unasked,
} from '#domain/policy/policy';
import type { Action, PolicyLimits } from '#domain/policy/verdict';
import { PROMPT_KINDS, RISKS } from '#domain/question';
import { Holds, IsNullable } from '../validation/checks.js';

const ACTIONS = Object.keys(STRICTNESS);

/** A matcher that this build does not know is refused, since ignoring it would widen its rule. */
class MatchDto implements Required<Match> {
  @IsOptional() @IsString({ each: true }) readonly commands!: string[];
  @IsOptional() @IsString({ each: true }) readonly paths!: string[];
  @IsOptional() @IsString({ each: true }) readonly hosts!: string[];
  @IsOptional() @IsString({ each: true }) readonly tools!: string[];
  @IsOptional() @IsString({ each: true }) readonly questions!: string[];
  @IsOptional() @IsIn(PROMPT_KINDS, { each: true }) readonly kinds!: Required<Match>['kinds'];
  @IsOptional() @IsIn(EVENT_TYPES, { each: true }) readonly eventTypes!: Required<Match>['eventTypes'];
  @IsOptional() @IsString({ each: true }) readonly agentIds!: string[];
  @IsOptional() @IsIn(RISKS, { each: true }) readonly riskLevels!: Required<Match>['riskLevels'];
  @IsOptional() @IsBoolean() readonly sensitive!: boolean;
  @IsOptional() @IsString() readonly textRegex!: string;
  @IsOptional() @IsString() readonly commandRegex!: string;
  @IsOptional() @IsString() readonly pathRegex!: string;
  @IsOptional() @IsBoolean() readonly readOnly!: boolean;
  @IsOptional() @IsIn(TRAITS, { each: true }) readonly traits!: Required<Match>['traits'];
  @IsOptional() @IsBoolean() readonly inWorkspace!: boolean;
  @IsOptional() @IsBoolean() readonly sandboxed!: boolean;
}

class RuleDto implements Rule {
  @IsString() readonly name!: string;
  @Holds(MatchDto) readonly match!: Match;
  @IsIn(ACTIONS) readonly action!: Action;
  @IsOptional() @IsString() readonly reason?: string;
  @IsOptional() @IsNumber() readonly approvals?: number;
  @IsOptional() @IsString({ each: true }) readonly choose?: readonly string[];
  @IsOptional() @IsIn(GUARDRAIL_KEYS, { each: true }) readonly lifts?: readonly GuardrailKey[];
  @IsOptional() @IsIn(COVERS, { each: true }) readonly covers?: readonly Cover[];
}

class GuardrailsDto implements Guardrails {
  @IsBoolean() readonly destructive!: boolean;
  @IsBoolean() readonly exfiltration!: boolean;
  @IsBoolean() readonly sensitivePaths!: boolean;
  @IsOptional() @IsBoolean() readonly openedFilesOnly?: boolean;
  @IsBoolean() readonly outsideWorkspace!: boolean;
  @IsNullable() @IsString() readonly workspaceRoot!: string | null;
  @IsString({ each: true }) readonly blockedPatterns!: readonly string[];
}

class LimitsDto implements PolicyLimits {
  @IsNumber() readonly maxConsecutive!: number;
  @IsNumber() readonly perMinute!: number;
  @IsNumber() readonly repeatWindowMs!: number;
  @IsNullable() @IsNumber() readonly denyUnansweredAfterMs!: number | null;
}

export class PolicyDto implements Policy {
  @Holds(RuleDto, { each: true }) readonly rules!: readonly Rule[];
  @IsIn(ACTIONS) readonly defaultAction!: Action;
  @Holds(RuleDto, { each: true }) readonly restrictions!: readonly Rule[];
  @Holds(GuardrailsDto) readonly guardrails!: Guardrails;
  @Holds(LimitsDto) readonly limits!: PolicyLimits;
  @IsBoolean() readonly dryRun!: boolean;
  @IsOptional() @IsIn(UNASKED) readonly unasked?: Unasked;
  @IsOptional() @IsBoolean() readonly requireGate?: boolean;
}

export class AgentPolicyDto {
  @IsString() readonly agentId!: string;
  @Holds(PolicyDto) readonly policy!: PolicyDto;
}

export class PoliciesDto {
  @Holds(PolicyDto) readonly policy!: PolicyDto;
  @Holds(AgentPolicyDto, { each: true }) readonly tightened!: readonly AgentPolicyDto[];
}
