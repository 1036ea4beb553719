import { IsBoolean, IsIn, IsNumber, isObject, IsOptional, IsString } from 'class-validator';
import {
  COVERS,
  EVENT_TYPES,
  GUARDRAIL_KEYS,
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
import { Holds, IsNullable, Nested } from '../validation/checks.js';

const ACTIONS = Object.keys(STRICTNESS);

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === 'string';
const isBoolean: Check = (value) => typeof value === 'boolean';
const oneOf =
  (values: readonly unknown[]): Check =>
  (value) =>
    values.includes(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const texts = listOf(isText);

// Rules are checked from tables, since class-validator takes seconds for the thousands that a policy may have.

/** A matcher that this build does not know is refused, since ignoring it would widen its rule. */
const MATCH: Readonly<Record<keyof Match, Check>> = {
  commands: texts,
  paths: texts,
  hosts: texts,
  tools: texts,
  questions: texts,
  kinds: listOf(oneOf(PROMPT_KINDS)),
  eventTypes: listOf(oneOf(EVENT_TYPES)),
  agentIds: texts,
  riskLevels: listOf(oneOf(RISKS)),
  sensitive: isBoolean,
  textRegex: isText,
  commandRegex: isText,
  pathRegex: isText,
  readOnly: isBoolean,
  traits: listOf(oneOf(TRAITS)),
  inWorkspace: isBoolean,
  sandboxed: isBoolean,
};

const RULE: Readonly<Record<keyof Rule, Check>> = {
  name: isText,
  match: isObject,
  action: isText,
  reason: isText,
  approvals: Number.isFinite,
  choose: texts,
  lifts: listOf(oneOf(GUARDRAIL_KEYS)),
  covers: listOf(oneOf(COVERS)),
};

function problemsIn(value: object, checks: Readonly<Record<string, Check>>): string[] {
  return Object.entries(value).flatMap(([key, field]) => {
    if (!Object.hasOwn(checks, key)) return `property ${key} should not exist`;
    return field === undefined || checks[key]?.(field) ? [] : `${key} has a value that it does not take`;
  });
}

function problemsWithRule(rule: unknown): string[] {
  if (!isObject<Partial<Rule>>(rule) || !isObject(rule.match) || !isText(rule.name))
    return ['a rule needs a name and a match'];
  if (!ACTIONS.includes(rule.action ?? '')) return [`action must be one of ${ACTIONS.join(', ')}`];
  return [...problemsIn(rule, RULE), ...problemsIn(rule.match, MATCH)];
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
  @Nested(problemsWithRule, true) readonly rules!: readonly Rule[];
  @IsIn(ACTIONS) readonly defaultAction!: Action;
  @Nested(problemsWithRule, true) readonly restrictions!: readonly Rule[];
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
