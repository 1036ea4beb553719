import type { Actor } from '../../actor.js';
import type { GivenAnswer } from '../../question.js';
import type { RefusalCode } from '../../refusals.js';
import type { Finding } from './finding.js';
import type { KeysKind } from './input.js';
import type { AgentIdentity, Hosting, Policies, Resolution } from './events.js';
import type { FactBatch } from './facts.js';
import type { PlanRecord, PlanStatus } from './plan.js';
import type { Charge } from './submission.js';
import type { Policy } from '../../policy/policy.js';
import type { ProjectRules, RememberScope } from '../../policy/remembered-rule.js';

/** The runner's reply once it holds launch specs. */
export interface Hosted {
  readonly hosting: Hosting;
  readonly agents: readonly AgentIdentity[];
}

interface Commands {
  /** `words` tell the agent why it is denied. With `wasShownWhole`, the person has fetched all of a cut request. */
  Answer: {
    actor: Actor;
    promptId: string;
    answer: GivenAnswer;
    words?: string | undefined;
    wasShownWhole?: boolean;
    /** The empty text is meant. */
    isEnter?: boolean;
    /** With an allow: also keeps the rules that were proposed with the prompt. */
    remember?: RememberScope;
  };
  SendLine: { actor: Actor; agentId: string; text: string; requestId?: string | undefined };
  Resolve: { actor: Actor; deliveryId: string; as: Resolution };
  Start: { actor: Actor; agentId: string; hosted?: Hosted; readonly awaitsSpec?: true };
  Stop: { actor: Actor; agentId: string };
  Restart: { actor: Actor; agentId: string };
  End: { actor: Actor };
  /** Ends a run without its runner, which does not answer. */
  Abandon: { actor: Actor };
  Thaw: { actor: Actor };
  Pause: { actor: Actor };
  Unpause: { actor: Actor };
  ReloadPolicy: Policies & { actor: Actor };
  ForgetRule: { actor: Actor; ruleId: string };
  HoldHand: { actor: Actor; agentId: string };
  RenewHand: { actor: Actor; agentId: string };
  ReleaseHand: { actor: Actor; agentId: string };
  RequestHand: { actor: Actor; agentId: string };
  GrantHand: { actor: Actor; agentId: string; to: string };
  DeclineHand: { actor: Actor; agentId: string };
  /** With `chat`, a key takes the hand if it is free, until Enter or a pause in typing. */
  Type: { actor: Actor; agentId: string; keys: KeysKind; chat: boolean };
  Resize: { actor: Actor; agentId: string };
  RecordEntry: { actor: Actor; agentId: string; entry: string };

  /** `launchesMax` is the config's limit, which the journal has only if the agent's run is a plan. */
  SubmitPlan: {
    agentId: string;
    process: number;
    callId: string;
    planRunId: string;
    plan: Omit<PlanRecord, 'outputs'>;
    launchesMax: number;
    approvesEvery: boolean;
    promptId: string | null;
  };
  StopSubmittedPlan: { agentId: string; planRunId: string };
  DeliverSubmittedPlan: { agentId: string; planRunId: string };
  RecordSubmittedPlanEnded: { planRunId: string; status: PlanStatus | null; charge: Charge };
  /** For a submitted plan: its submitter's policy as it is now, or why the plan must end. */
  FollowSubmitter: { policy: Policy } | { ends: 'submitter_ended' | 'stopped_by_submitter' };

  TakeOver: { outageAt: number | null; runnerLost: boolean; thawedBy?: Actor; lostSeq?: number | undefined };
  RecordFacts: FactBatch;
  /** A null finding stands for a runner that did not reply. */
  RecordFinding: { agentId: string; deliveryId: string; finding: Finding | null };
  RecordKeysReturned: { agentId: string; keys: KeysKind; dropped: boolean };
  RecordRunnerLost: { hostingId: string };
  /** `since` is null once the runner answers. */
  RecordSilence: { since: number | null };
  RecordEventsLost: { lostSeq: number };
  RecordLaunchRefused: { agentId: string; process: number };
  RecordOutage: { outageAt: number };
  SyncProjectRules: ProjectRules;
  /** Nothing but the passing of time. */
  Tick: object;
}

/** Why a command is refused. Undefined if it is accepted. */
export type Refused = RefusalCode | undefined;

export type CommandOf<Type extends keyof Commands> = Readonly<{ type: Type } & Commands[Type]>;
export type Command = { [Type in keyof Commands]: CommandOf<Type> }[keyof Commands];
export type PersonCommand = Extract<Command, { actor: Actor }>;
