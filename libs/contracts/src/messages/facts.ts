import { IsBoolean, IsIn, IsInt, IsNumber, IsObject, IsOptional, IsString, Min, Matches } from 'class-validator';
import { CONVERSATION_ID } from '#domain/ids';
import { type Choice, CHOICES, PROMPT_KINDS, type PromptKind, type Question, type Risk, RISKS } from '#domain/question';
import type { Fact, FactOf, PromptOpened } from '#domain/run/model/facts';
import type { GateResult } from '#domain/run/model/hook';
import { Holds, IsNullable } from '../validation/checks.js';
import { ActorDto } from './common.js';
import {
  ACTION_OUTCOMES,
  COVERAGES,
  GATE_STATES,
  type ActionOutcome,
  type Coverage,
  type GateState,
} from '#domain/run/model/action';
import { REVIEW_VERDICTS, type ReviewVerdict } from '#domain/run/model/plan';
import { TOLD, type Told } from '#domain/run/model/events';
import { type Snapshot, SNAPSHOT_MOMENTS, type SnapshotMoment } from '#domain/run/model/snapshot';
import { ERROR_CLASSES, type ErrorClass, type ModelUsage } from '#domain/run/model/usage';

// A fact that is refused is lost to the journal. These classes therefore check only the types of the fields that the
// supervisor reads, and let any other field pass.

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
  @IsOptional() @IsIn(COVERAGES) readonly coverage?: Coverage;
  @IsOptional() @IsIn(GATE_STATES) readonly gate?: GateState;
  @IsOptional() @IsObject() readonly sandbox?: FactOf<'Started'>['sandbox'];
}

class SegmentRecorded extends ProcessFact {
  @IsObject() readonly segment!: FactOf<'SegmentRecorded'>['segment'];
}

class Recorded extends ProcessFact {
  @IsObject() readonly recording!: FactOf<'Recorded'>['recording'];
}

class Failed extends ProcessFact {
  @IsString() readonly message!: string;
}

class SnapshotTaken extends ProcessFact {
  @IsObject() readonly snapshot!: Snapshot;
}

class SnapshotFailed extends Failed {
  @IsIn(SNAPSHOT_MOMENTS) readonly moment!: SnapshotMoment;
  @IsString() readonly root!: string;
}

class ActivityChanged extends ProcessFact {
  @IsIn(['idle', 'working', 'unknown']) readonly activity!: FactOf<'ActivityChanged'>['activity'];
}

class Exited extends ProcessFact {
  @IsNullable() @IsInt() readonly exitCode!: number | null;
  @IsNullable() @IsString() readonly signal!: string | null;
  @IsBoolean() readonly signalled!: boolean;
  @IsOptional() @IsString({ each: true }) readonly warnings?: readonly string[];
}

class TurnEnded extends ProcessFact {
  @IsIn(['hook', 'screen', 'silent_hook']) readonly seenBy!: FactOf<'TurnEnded'>['seenBy'];
}

class TimingsDisputed extends ProcessFact {
  @IsObject({ each: true }) readonly conflicts!: FactOf<'TimingsDisputed'>['conflicts'];
}

class VerdictGiven extends ProcessFact {
  @IsIn(REVIEW_VERDICTS) readonly verdict!: ReviewVerdict;
}

class OutputKept extends ProcessFact {
  @IsNullable() @IsInt() readonly chars!: number | null;
  @IsNullable() @IsString() readonly problem!: string | null;
}

class WorkCommitted extends FactDto {
  @IsNullable() @IsObject() readonly branch!: FactOf<'WorkCommitted'>['branch'];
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

class TerminalFailed extends ProcessFact {
  @IsString() readonly code!: string;
}

class Refused extends FactDto {
  @IsString() readonly factType!: string;
  @IsString() readonly code!: string;
  @IsNullable() @IsObject() readonly about!: FactOf<'Refused'>['about'];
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
  @IsOptional() @IsObject() readonly menu?: Question['menu'];
  @IsOptional() @IsString() readonly directory?: string | undefined;
  @IsOptional() @IsBoolean() readonly approvesPlan?: boolean | undefined;
}

class QuestionFact extends ProcessFact {
  @Holds(QuestionDto) readonly question!: QuestionDto;
  @IsObject() readonly surroundings!: PromptOpened['surroundings'];
  @IsObject() readonly shown!: PromptOpened['shown'];
  @IsString() readonly signature!: string;
  @IsNumber() readonly seenAt!: number;
  @IsNullable() @IsNumber() readonly recordedAtMs!: number | null;
}

class PromptOpenedDto extends QuestionFact {
  @IsString() readonly promptId!: string;
  @IsNumber() readonly guardMs!: number;
  @IsNullable() @IsString() readonly notTakenOf!: string | null;
  @IsOptional() @IsBoolean() readonly policyOnly?: boolean;
  @IsOptional() @IsBoolean() readonly held?: boolean;
  @IsOptional() @IsObject() readonly action?: PromptOpened['action'];
}

class GateResultDto implements GateResult {
  static readonly allowsOtherFields = true;
  @IsString({ each: true }) readonly passed!: readonly string[];
  @IsNullable() @IsObject() readonly veto!: GateResult['veto'];
}

class PromptChecked extends ProcessFact {
  @IsString() readonly promptId!: string;
  @Holds(GateResultDto) readonly hooks!: GateResultDto;
}

class CallReported extends QuestionFact {
  @IsString() readonly actionId!: string;
  @IsString() readonly tool!: string;
  @IsBoolean() readonly subagent!: boolean;
  @IsBoolean() readonly waits!: boolean;
  @IsOptional() @Holds(GateResultDto) readonly hooks?: GateResultDto;
}

class CallEnded extends ProcessFact {
  @IsString() readonly actionId!: string;
  @IsIn(ACTION_OUTCOMES) readonly outcome!: ActionOutcome;
  @IsNullable() @IsInt() readonly exitCode!: number | null;
}

class ModelUsageDto implements ModelUsage {
  static readonly allowsOtherFields = true;
  @IsString() readonly model!: string;
  @IsInt() @Min(0) readonly requests!: number;
  @IsInt() @Min(0) readonly inputTokens!: number;
  @IsInt() @Min(0) readonly outputTokens!: number;
  @IsInt() @Min(0) readonly cacheReadTokens!: number;
  @IsInt() @Min(0) readonly cacheWriteTokens!: number;
  @IsNullable() @IsInt() @Min(0) readonly costMicros!: number | null;
}

class UsageReported extends ProcessFact {
  @Holds(ModelUsageDto, { each: true }) readonly models!: readonly ModelUsageDto[];
}

class ConversationStarted extends ProcessFact {
  @Matches(CONVERSATION_ID) readonly conversationId!: string;
}

class TurnFailed extends ProcessFact {
  @IsIn(ERROR_CLASSES) readonly class!: ErrorClass;
  @IsString() readonly code!: string;
}

class RequestErrorDto {
  static readonly allowsOtherFields = true;
  @IsIn(ERROR_CLASSES) readonly class!: ErrorClass;
  @IsString() readonly code!: string;
}

class Silent extends ProcessFact {
  @IsOptional() @Holds(RequestErrorDto) readonly error?: RequestErrorDto;
}

class DenialExplained extends PromptFact {
  @IsNullable() @IsString() readonly words!: string | null;
  @IsIn(TOLD) readonly told!: Told;
}

export const FACTS: { readonly [Type in Fact['type']]: new () => Omit<FactOf<Type>, 'type'> } = {
  Started,
  SegmentRecorded,
  Recorded,
  NotRecorded: Failed,
  SnapshotTaken,
  SnapshotFailed,
  NotStarted: Failed,
  ActivityChanged,
  Exited,
  Silent,
  TurnEnded,
  TimingsDisputed,
  VerdictGiven,
  OutputKept,
  WorkCommitted,
  HookRan,
  Survived: ProcessFact,
  StoppedUnjournaled,
  GateProved: ProcessFact,
  ConversationStarted,
  GateSilent: Failed,
  CallReported,
  CallEnded,
  UsageReported,
  TurnFailed,
  TaskGaveUp: ProcessFact,
  DenialExplained,
  PromptOpened: PromptOpenedDto,
  PromptChecked,
  PromptClosed: PromptFact,
  PromptTypedOver,
  TerminalFailed,
  Refused,
  EndedUnjournaled,
  RunnerReplaced: FactDto,
  RunnerShuttingDown: FactDto,
};
