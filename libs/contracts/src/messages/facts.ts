import { IsBoolean, IsIn, IsInt, IsNumber, IsObject, IsOptional, IsString, Min } from 'class-validator';
import { type Choice, CHOICES, PROMPT_KINDS, type PromptKind, type Question, type Risk, RISKS } from '#domain/question';
import type { Fact, FactOf, PromptOpened } from '#domain/run/model/facts';
import { Holds, IsNullable } from '../validation/checks.js';
import { ActorDto } from './common.js';

// A runner resends a fact until it is accepted, so refusing one would hold up all that follow it. These classes
// therefore check only the types of the fields that the supervisor reads, and let any other field pass.

class FactDto {
  static readonly allowsOtherFields = true;
  @IsString() readonly type!: string;
}

class ProcessFact extends FactDto {
  @IsString() readonly agentId!: string;
  @IsInt() @Min(0) readonly process!: number;
}

class Started extends ProcessFact {
  @IsInt() readonly pid!: number;
  @IsString({ each: true }) readonly warnings!: readonly string[];
  @IsNullable() @IsObject() readonly recording!: FactOf<'Started'>['recording'];
}

class Recorded extends ProcessFact {
  @IsObject() readonly recording!: FactOf<'Recorded'>['recording'];
}

class Failed extends ProcessFact {
  @IsString() readonly message!: string;
}

class ActivityChanged extends ProcessFact {
  @IsIn(['idle', 'working', 'unknown']) readonly activity!: FactOf<'ActivityChanged'>['activity'];
}

class Exited extends ProcessFact {
  @IsNullable() @IsInt() readonly exitCode!: number | null;
  @IsNullable() @IsString() readonly signal!: string | null;
  @IsBoolean() readonly signalled!: boolean;
}

class TurnEnded extends ProcessFact {
  @IsIn(['hook', 'screen', 'silent_hook']) readonly seenBy!: FactOf<'TurnEnded'>['seenBy'];
}

class OutputKept extends ProcessFact {
  @IsNullable() @IsInt() readonly chars!: number | null;
  @IsNullable() @IsString() readonly problem!: string | null;
}

class HookRan extends FactDto {
  @IsInt() readonly number!: number;
  @IsObject() readonly result!: FactOf<'HookRan'>['result'];
}

class StoppedUnjournaled extends ProcessFact {
  @Holds(ActorDto) readonly actor!: ActorDto;
}

class EndedUnjournaled extends FactDto {
  @Holds(ActorDto) readonly actor!: ActorDto;
}

class PromptFact extends ProcessFact {
  @IsString() readonly promptId!: string;
}

class PromptTypedOver extends PromptFact {
  @Holds(ActorDto) readonly actor!: ActorDto;
}

class QuestionDto implements Question {
  static readonly allowsOtherFields = true;
  @IsIn(PROMPT_KINDS) readonly kind!: PromptKind;
  @IsString() readonly summary!: string;
  @IsNullable() @IsString() readonly subject!: string | null;
  @IsBoolean() readonly exact!: boolean;
  @IsIn(RISKS) readonly risk!: Risk;
  @IsIn(CHOICES, { each: true }) readonly choices!: readonly Choice[];
  @IsBoolean() readonly takesText!: boolean;
  @IsNullable() @IsObject() readonly toolCall!: Question['toolCall'];
  @IsBoolean() readonly screenDisagrees!: boolean;
  @IsOptional() @IsString() readonly directory?: string | undefined;
}

class PromptOpenedDto extends PromptFact {
  @Holds(QuestionDto) readonly question!: QuestionDto;
  @IsObject() readonly surroundings!: PromptOpened['surroundings'];
  @IsObject() readonly shown!: PromptOpened['shown'];
  @IsString() readonly signature!: string;
  @IsNumber() readonly seenAt!: number;
  @IsNullable() @IsNumber() readonly recordedAtMs!: number | null;
  @IsNumber() readonly guardMs!: number;
  @IsNullable() @IsString() readonly notTakenOf!: string | null;
  @IsOptional() @IsBoolean() readonly policyOnly?: boolean;
}

export const FACTS: { readonly [Type in Fact['type']]: new () => Omit<FactOf<Type>, 'type'> } = {
  Started,
  Recorded,
  NotRecorded: Failed,
  NotStarted: Failed,
  ActivityChanged,
  Exited,
  Silent: ProcessFact,
  TurnEnded,
  OutputKept,
  HookRan,
  Survived: ProcessFact,
  StoppedUnjournaled,
  PromptOpened: PromptOpenedDto,
  PromptClosed: PromptFact,
  PromptTypedOver,
  EndedUnjournaled,
  RunnerShuttingDown: FactDto,
};
