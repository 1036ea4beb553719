import { IsArray, IsBoolean, IsIn, IsOptional, IsString, ValidateIf } from 'class-validator';
import { type Choice, CHOICES, type GivenAnswer } from '#domain/question';
import type { CommandOf, PersonCommand } from '#domain/run/model/commands';
import type { Resolution } from '#domain/run/model/events';
import { AreOptionNames, Holds } from '../validation/checks.js';
import { ActorDto } from './common.js';
import { AgentPolicyDto, PolicyDto } from './policy.js';
import { REMEMBER_SCOPES, type RememberScope } from '#domain/policy/remembered-rule';

/** Keys and a terminal's size never reach the domain, so those two commands have requests of their own. */
export type PlainCommand = Exclude<PersonCommand, { type: 'Type' | 'Resize' }>;

/** A choice, a text, or options. */
export class AnswerDto {
  @ValidateIf(({ text, options }: AnswerDto) => typeof text !== 'string' && !options)
  @IsIn(CHOICES)
  readonly choice?: Choice;
  @IsOptional() @IsString() readonly text?: string;
  @IsOptional() @IsArray() @AreOptionNames() readonly options?: readonly (number | string)[];
}

class RunCommand {
  @IsString() readonly type!: string;
  @Holds(ActorDto) readonly actor!: ActorDto;
}

class AgentCommand extends RunCommand {
  @IsString() readonly agentId!: string;
}

class AnswerCommand extends RunCommand {
  @IsString() readonly promptId!: string;
  @Holds(AnswerDto) readonly answer!: GivenAnswer;
  @IsOptional() @IsString() readonly words?: string;
  @IsOptional() @IsBoolean() readonly wasShownWhole?: boolean;
  @IsOptional() @IsBoolean() readonly isEnter?: boolean;
  @IsOptional() @IsIn(REMEMBER_SCOPES) readonly remember?: RememberScope;
}

class ForgetRuleCommand extends RunCommand {
  @IsString() readonly ruleId!: string;
}

class SendLineCommand extends AgentCommand {
  @IsString() readonly text!: string;
  @IsOptional() @IsString() readonly requestId?: string;
}

class ResolveCommand extends RunCommand {
  @IsString() readonly deliveryId!: string;
  @IsIn(['written', 'not_written']) readonly as!: Resolution;
}

class ReloadPolicyCommand extends RunCommand {
  @Holds(PolicyDto) readonly policy!: PolicyDto;
  @Holds(AgentPolicyDto, { each: true }) readonly tightened!: readonly AgentPolicyDto[];
}

class HandOverCommand extends AgentCommand {
  @IsString() readonly to!: string;
}

class RecordEntryCommand extends AgentCommand {
  @IsString() readonly entry!: string;
}

export const COMMANDS: { readonly [Type in PlainCommand['type']]: new () => Omit<CommandOf<Type>, 'type'> } = {
  Answer: AnswerCommand,
  SendLine: SendLineCommand,
  Resolve: ResolveCommand,
  Start: AgentCommand,
  Stop: AgentCommand,
  Restart: AgentCommand,
  End: RunCommand,
  Abandon: RunCommand,
  Thaw: RunCommand,
  Pause: RunCommand,
  Unpause: RunCommand,
  ReloadPolicy: ReloadPolicyCommand,
  ForgetRule: ForgetRuleCommand,
  HoldHand: AgentCommand,
  RenewHand: AgentCommand,
  ReleaseHand: AgentCommand,
  RequestHand: AgentCommand,
  GrantHand: HandOverCommand,
  DeclineHand: AgentCommand,
  RecordEntry: RecordEntryCommand,
};
