import type { Actor } from '../../actor.js';
import type { GateResult, HookResult } from './hook.js';
import type { CommitResult } from './plan-branch.js';
import type { ReviewVerdict, TimingConflict } from './plan.js';
import type { Exit } from '../../launch.js';
import type { Question, ShownQuestion, ResolvedPaths } from '../../question.js';
import type { SandboxRecord } from '../../sandbox/record.js';
import type { Activity, FinishedRecording, OfProcess, Recording, RecordingSegment, Told } from './events.js';
import type { ActionResult, Coverage, GateState } from './action.js';
import type { FailedSnapshot, Snapshot } from './snapshot.js';
import type { ErrorClass, ModelUsage } from './usage.js';

/** A question, as the runner reports it. */
export interface ReportedQuestion extends OfProcess {
  /** Unredacted, for the policy alone. */
  readonly question: Question;
  readonly surroundings: ResolvedPaths;
  readonly shown: ShownQuestion;
  readonly signature: string;
  readonly seenAt: number;
  readonly recordedAtMs: number | null;
}

export interface PromptOpened extends ReportedQuestion {
  readonly type: 'PromptOpened';
  readonly promptId: string;
  /** How long after a dialog appears the agent may still ignore keys. */
  readonly guardMs: number;
  readonly notTakenOf: string | null;
  /** The agent draws its own dialog only after this is settled, so the policy answers it or nobody does. */
  readonly policyOnly?: boolean;
  /** The agent waits for a reply, and will draw no dialog. */
  readonly held?: boolean;
  /** The tool call that it is about. With `isWhole` it asks about just what that call reported, and nothing more. */
  readonly action?: { readonly id: string; readonly isWhole: boolean };
}

export interface CallReported extends ReportedQuestion {
  readonly type: 'CallReported';
  readonly actionId: string;
  readonly tool: string;
  readonly subagent: boolean;
  /** False if the agent only announces the call, and does not wait. */
  readonly waits: boolean;
  /** Set when a call that was sent to the gate hooks is reported again, with what they made of it. */
  readonly hooks?: GateResult;
}

/** Something that the runner saw happen. */
export type Fact =
  | (OfProcess & {
      readonly type: 'Started';
      readonly pid: number;
      readonly warnings: readonly string[];
      readonly recording: Recording | null;
      readonly coverage?: Coverage;
      readonly gate?: GateState;
      readonly sandbox?: SandboxRecord;
    })
  | (OfProcess & { readonly type: 'SegmentRecorded'; readonly segment: RecordingSegment })
  | (OfProcess & { readonly type: 'Recorded'; readonly recording: FinishedRecording })
  | (OfProcess & { readonly type: 'NotRecorded'; readonly message: string })
  | (OfProcess & { readonly type: 'SnapshotTaken'; readonly snapshot: Snapshot })
  | (OfProcess & FailedSnapshot & { readonly type: 'SnapshotFailed' })
  | (OfProcess & { readonly type: 'NotStarted'; readonly message: string })
  | (OfProcess & { readonly type: 'ActivityChanged'; readonly activity: Activity })
  /** `signalled` says that it was being stopped. */
  | (OfProcess & Exit & { readonly type: 'Exited'; readonly signalled: boolean; readonly warnings?: readonly string[] })
  // The error is that of a request which the agent is still trying to make.
  | (OfProcess & { readonly type: 'Silent'; readonly error?: { readonly class: ErrorClass; readonly code: string } })
  /** `hook`: the agent's callback said so. `silent_hook`: the agent went idle without making that callback. */
  | (OfProcess & { readonly type: 'TurnEnded'; readonly seenBy: 'hook' | 'screen' | 'silent_hook' })
  | (OfProcess & { readonly type: 'TimingsDisputed'; readonly conflicts: readonly TimingConflict[] })
  | (OfProcess & { readonly type: 'VerdictGiven'; readonly verdict: ReviewVerdict })
  | (OfProcess & { readonly type: 'OutputKept'; readonly chars: number | null; readonly problem: string | null })
  | (CommitResult & { readonly type: 'WorkCommitted' })
  | { readonly type: 'HookRan'; readonly number: number; readonly result: HookResult }
  | (OfProcess & { readonly type: 'Survived' })
  | (OfProcess & { readonly type: 'StoppedUnjournaled'; readonly actor: Actor })
  | (OfProcess & { readonly type: 'GateProved' })
  | (OfProcess & { readonly type: 'ConversationStarted'; readonly conversationId: string })
  | (OfProcess & { readonly type: 'GateSilent'; readonly message: string })
  /** The process's totals, with the cost that the agent gave. */
  | (OfProcess & { readonly type: 'UsageReported'; readonly models: readonly ModelUsage[] })
  | (OfProcess & { readonly type: 'TurnFailed'; readonly class: ErrorClass; readonly code: string })
  | (OfProcess & { readonly type: 'TaskGaveUp' })
  | CallReported
  | (OfProcess & ActionResult & { readonly type: 'CallEnded'; readonly actionId: string })
  | (OfProcess & {
      readonly type: 'DenialExplained';
      readonly promptId: string;
      readonly words: string | null;
      readonly told: Told;
    })
  | PromptOpened
  | (OfProcess & { readonly type: 'PromptChecked'; readonly promptId: string; readonly hooks: GateResult })
  | (OfProcess & { readonly type: 'PromptClosed'; readonly promptId: string })
  | (OfProcess & { readonly type: 'PromptTypedOver'; readonly promptId: string; readonly actor: Actor })
  | (OfProcess & { readonly type: 'TerminalFailed'; readonly code: string })
  /** Takes the place, and the number, of a fact that the supervisor refused time and again. */
  | { readonly type: 'Refused'; readonly factType: string; readonly code: string; readonly about: OfProcess | null }
  | { readonly type: 'EndedUnjournaled'; readonly actor: Actor }
  | { readonly type: 'RunnerReplaced' }
  | { readonly type: 'RunnerShuttingDown' };

export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;

/** A runner always sends from its oldest unacknowledged fact, so one fact never overtakes another. */
export interface FactBatch {
  readonly hosting: string;
  /** The number of the first fact, counted from 1 within the hosting. */
  readonly first: number;
  readonly facts: readonly Fact[];
}
