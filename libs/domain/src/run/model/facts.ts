import type { Actor } from '../../actor.js';
import type { HookResult } from './hook.js';
import type { Exit } from '../../launch.js';
import type { Question, ShownQuestion, ResolvedPaths } from '../../question.js';
import type { Activity, FinishedRecording, OfProcess, Recording } from './events.js';

export interface PromptOpened extends OfProcess {
  readonly type: 'PromptOpened';
  readonly promptId: string;
  /** Unredacted, for the policy alone. */
  readonly question: Question;
  readonly surroundings: ResolvedPaths;
  readonly shown: ShownQuestion;
  readonly signature: string;
  readonly seenAt: number;
  readonly recordedAtMs: number | null;
  /** How long after a dialog appears the agent may still ignore keys. */
  readonly guardMs: number;
  readonly notTakenOf: string | null;
  /** The agent draws its own dialog only after this is settled, so the policy answers it or nobody does. */
  readonly policyOnly?: boolean;
}

/** Something that the runner saw happen. */
export type Fact =
  | (OfProcess & {
      readonly type: 'Started';
      readonly pid: number;
      readonly warnings: readonly string[];
      readonly recording: Recording | null;
    })
  | (OfProcess & { readonly type: 'Recorded'; readonly recording: FinishedRecording })
  | (OfProcess & { readonly type: 'NotRecorded'; readonly message: string })
  | (OfProcess & { readonly type: 'NotStarted'; readonly message: string })
  | (OfProcess & { readonly type: 'ActivityChanged'; readonly activity: Activity })
  /** `signalled` says that it was being stopped. */
  | (OfProcess & Exit & { readonly type: 'Exited'; readonly signalled: boolean })
  | (OfProcess & { readonly type: 'Silent' })
  /** `hook`: the agent's callback said so. `silent_hook`: the agent went idle without making that callback. */
  | (OfProcess & { readonly type: 'TurnEnded'; readonly seenBy: 'hook' | 'screen' | 'silent_hook' })
  | (OfProcess & { readonly type: 'OutputKept'; readonly chars: number | null; readonly problem: string | null })
  | { readonly type: 'HookRan'; readonly number: number; readonly result: HookResult }
  | (OfProcess & { readonly type: 'Survived' })
  | (OfProcess & { readonly type: 'StoppedUnjournaled'; readonly actor: Actor })
  | PromptOpened
  | (OfProcess & { readonly type: 'PromptClosed'; readonly promptId: string })
  | (OfProcess & { readonly type: 'PromptTypedOver'; readonly promptId: string; readonly actor: Actor })
  | { readonly type: 'EndedUnjournaled'; readonly actor: Actor }
  | { readonly type: 'RunnerShuttingDown' };

export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;

/** A runner always sends from its oldest unacknowledged fact, so one fact never overtakes another. */
export interface FactBatch {
  readonly hosting: string;
  /** The number of the first fact, counted from 1 within the hosting. */
  readonly first: number;
  readonly facts: readonly Fact[];
}
