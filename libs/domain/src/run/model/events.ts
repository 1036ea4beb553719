import type { Actor } from '../../actor.js';
import type { CallAtHooks, HookCall, HookResult, HookRule } from './hook.js';
import type { Exit } from '../../launch.js';
import type { ChosenOption } from '../../menu.js';
import type { PlanRecord, PlanStatus, Rejection, ReviewVerdict, TaskOutcome, TimingConflict, TurnEnd } from './plan.js';
import type { CommitResult } from './plan-branch.js';
import type { Quorum } from '../../policy/approvals-needed.js';
import type { Match, Policy } from '../../policy/policy.js';
import type { Project, RememberedRule } from '../../policy/remembered-rule.js';
import type { Action, Verdict } from '../../policy/verdict.js';
import type { Choice, Question, ShownQuestion } from '../../question.js';
import type { SandboxRecord } from '../../sandbox/record.js';
import type { Finding, Outcome } from './finding.js';
import type { LedgerIdentity } from './ledger.js';
import type { FailedSnapshot, Snapshot } from './snapshot.js';
import type { EndReason, HookVeto, Reason, SpendLimitReason, TaskReason, WithdrawalReason } from '../../reasons.js';
import type { ActionResult, Coverage, GateState, GateVerdict } from './action.js';
import type { Charge, Share } from './submission.js';
import type { ErrorClass, ModelUsage, Spending } from './usage.js';

export interface AgentIdentity {
  readonly agentId: string;
  readonly name: string;
  readonly adapter: string;
  /** Redacted and only for reading. It is never executed. */
  readonly command: string;
  readonly cwd: string;
  /** Every process of it is confined. Absent if none is. */
  readonly sandboxed?: boolean;
  /** Absent if its runner is of release 0.1.0. */
  readonly project?: Project;
}

export interface Policies {
  readonly policy: Policy;
  /** For the agents whose repository tightens the run's policy. */
  readonly tightened: readonly { readonly agentId: string; readonly policy: Policy }[];
}

/** A runner's hold on a run. It ends with the runner's process, and the launch specs end with it. */
export interface Hosting {
  readonly id: string;
  readonly ledger: LedgerIdentity;
}

export interface Recording {
  /** The name of its file among the run's recordings. */
  readonly name: string;
  /** The time that its frames count from, by the runner's clock. */
  readonly startedAt: number;
}

/** A part of a recording that plays by itself, from the screen that it holds. */
export interface RecordingSegment {
  /** Its offset and length in the recording's file, and the hash of those bytes. */
  readonly from: number;
  readonly bytes: number;
  readonly sha256: string;
  /** The times of its first and last output. */
  readonly fromMs: number;
  readonly untilMs: number;
  /** Its runner was lost, and the next one hashed what it found on the disk. */
  readonly recovered?: true;
}

export interface FinishedRecording {
  readonly name: string;
  readonly sha256: string;
  readonly bytes: number;
  /** It reached its size cap, and holds nothing after that. */
  readonly truncated: boolean;
}

export interface Evaluation extends Pick<Verdict, 'action' | 'proposedAction' | 'rule' | 'reason' | 'options'> {
  readonly automatic: boolean;
  readonly dryRun: boolean;
  /** Set once a gate hook has kept it from going ahead without a person. */
  readonly veto?: HookVeto;
}

export interface Offer {
  readonly decisions: readonly Choice[];
  readonly takesText: boolean;
  /** The policy denies the request, so nobody may allow it. */
  readonly denyOnly: boolean;
}

export interface PromptDetails
  extends ShownQuestion, Pick<Question, 'kind' | 'exact' | 'risk' | 'screenDisagrees' | 'silent'> {
  /** A hash by which a repeated question is known. It is keyed per process, so it reveals nothing of the subject. */
  readonly signature: string;
  /** The id of an earlier prompt, if this is its dialog, still on screen after it was answered. */
  readonly notTakenOf: string | null;
  /** Where it was seen in its process's recording. */
  readonly recordedAtMs: number | null;
}

export interface PromptOrigin {
  /** The agent waits for a reply to its hook, and shows no dialog. Several such prompts may be open at once. */
  readonly held: boolean;
  /** The tool call that it asks about, if that is known. */
  readonly actionId: string | null;
}

export interface ActionDetails extends ShownQuestion, Pick<Question, 'kind'> {
  readonly actionId: string;
  /** The agent's own name for the tool. */
  readonly tool: string;
  /** False too where the agent does not mark its sub-agents' calls. */
  readonly subagent: boolean;
}

/** How the agent learnt why it was denied: in the reply to its request, in a message after the dialog, or not at all. */
export const TOLD = ['reply', 'message', 'no'] as const;
export type Told = (typeof TOLD)[number];

export type Activity = 'idle' | 'working' | 'unknown';
export type HandMode = 'chat' | 'hold';
export type HandReleaseReason =
  'released' | 'granted' | 'enter' | 'quiet' | 'prompt_opened' | 'lease_expired' | 'run_ended';
export type Resolution = 'written' | 'not_written';

interface OfAgent {
  readonly agentId: string;
}
export interface OfProcess extends OfAgent {
  readonly process: number;
}
interface OfPrompt extends OfAgent {
  readonly promptId: string;
}
interface OfDelivery extends OfAgent {
  readonly deliveryId: string;
  /** Null for a line, which answers no prompt. */
  readonly promptId: string | null;
}
interface OfSubmittedPlan extends OfAgent {
  readonly planRunId: string;
}
/** An event that the policy or the system caused has no actor. */
interface ByAnyone {
  readonly actor?: Actor;
}
interface ByPerson {
  readonly actor: Actor;
}

interface EventData {
  RunStarted: ByPerson &
    Policies & {
      runnerId: string;
      agents: readonly AgentIdentity[];
      promptTimeoutMs: number | null;
      plan?: PlanRecord;
      hooks?: readonly HookRule[];
      spending?: Spending;
    };
  RunHosted: { hosting: Hosting; agents: readonly AgentIdentity[] };
  /** `givenUp`: nothing shows that the runner died, so its agents may be running still. */
  RunnerLost: ByAnyone & { hostingId: string; givenUp?: true };
  RunnerSilent: { since: number };
  RunnerAnswered: { silentSince: number };
  /** The runner died or was restarted, and the next one has gone on with the same hosting. */
  RunnerReplaced: { hostingId: string };
  /** The journal once reached event `knownSeq`, as the runner shows, and has since lost that event. */
  EventsLost: { knownSeq: number };
  /** The supervisor could not take a fact that the runner reported. `about` is the agent's id. */
  FactRefused: { factType: string; code: string; about: string | null };
  EpochTaken: ByAnyone & { epoch: number; reason: 'takeover' | 'thaw' };
  JournalRecovered: { failedAt: number };
  PolicyReloaded: ByPerson & Policies;
  RuleRemembered: OfPrompt & ByPerson & { remembered: RememberedRule };
  /** Rules that were remembered in other runs, and that hold in this one from now on. */
  ProjectRulesLoaded: { rules: readonly RememberedRule[] };
  /** With no actor, a project's rule was not found in its store, or that could not be read. */
  RuleForgotten: ByAnyone & { ruleId: string };
  RunEndRequested: ByAnyone & { reason: EndReason; journaledLate?: true };
  RunEnded: { reason: EndReason; plan?: PlanStatus };

  LaunchRequested: OfProcess & ByAnyone & { ledger: LedgerIdentity };
  ProcessStarted: OfProcess & {
    pid: number;
    warnings: readonly string[];
    recording: Recording | null;
    coverage?: Coverage;
    gate?: GateState;
    sandbox?: SandboxRecord;
  };
  CoverageChanged: OfProcess & { coverage: Coverage; warnings: readonly string[] };
  RecordingSegmentClosed: OfProcess & { segment: RecordingSegment };
  RecordingFinished: OfProcess & FinishedRecording;
  RecordingFailed: OfProcess & { message: string };
  SnapshotTaken: OfProcess & Snapshot;
  SnapshotFailed: OfProcess & FailedSnapshot;
  LaunchFailed: OfProcess & { message: string };
  ActivityChanged: OfProcess & { activity: Activity };
  StopRequested: OfProcess &
    ByAnyone & {
      reason: 'stop' | 'restart' | 'run_end' | 'stalled' | 'turn_ended' | 'gate_missing' | SpendLimitReason;
      journaledLate?: true;
    };
  StopFailed: OfProcess;
  ProcessExited: OfProcess &
    Exit & { reason: 'process_exit' | 'process_exit_stale'; signalled?: boolean; warnings?: readonly string[] };
  ProcessLost: OfProcess;
  /** Its terminal could not be read, and was closed. `code` is the system's name for the error. */
  TerminalFailed: OfProcess & { code: string };

  /** All that the process has spent so far, its sub-agents included. It replaces the process's last report. */
  UsageReported: OfProcess & { models: readonly ModelUsage[] };
  /** The agent's own id for the conversation that it now holds, by which it can be resumed. */
  ConversationStarted: OfProcess & { conversationId: string };
  /** A turn ended on an error of the model's provider. `code` is the agent's own name for it, or the HTTP status. */
  TurnFailed: OfProcess & { class: ErrorClass; code: string };

  ActionReported: OfProcess &
    ActionDetails &
    Pick<Verdict, 'proposedAction' | 'rule' | 'reason'> & { gate: GateVerdict };
  /** A second one corrects the first, if a call that was taken for not run turns out to have run. */
  ActionEnded: OfProcess & ActionResult & { actionId: string };

  PromptDetected: OfPrompt &
    OfProcess &
    PromptDetails &
    Partial<PromptOrigin> & {
      readyAt: number;
      /** Given as false if the request is whole although it ends in an ellipsis. */
      cut?: boolean;
    };
  /** `proposal` holds the rules that a person can have remembered with an allow. */
  PromptEvaluated: OfPrompt & Evaluation & Offer & { proposal?: readonly Match[] };
  ApprovalsRequired: OfPrompt & Quorum;
  /** One of the several allows that a prompt needs. The decision follows the last. */
  ApprovalGiven: OfPrompt & ByPerson;
  PromptTypedOver: OfPrompt & ByPerson;
  PromptAnsweredAtTerminal: OfPrompt & ByPerson;
  PromptWithdrawn: OfPrompt & { reason: WithdrawalReason };

  // `OfPrompt` goes first: both have `promptId`, and the OpenAPI document takes the first, which is never null.
  DecisionMade: OfPrompt &
    OfDelivery &
    ByAnyone & {
      decision: Action;
      by: 'policy' | 'human';
      rule: string | null;
      reason: Reason;
      /** What was chosen from a menu. Only the agent knows what that means, so a person's decision is then `ask`. */
      options?: readonly ChosenOption[];
    };
  /** `words` are those of the person who denied it, redacted. */
  DenialExplained: OfPrompt & { words: string | null; told: Told };
  LineAccepted: OfDelivery & ByPerson & { requestId?: string };
  DeliverySettled: OfDelivery & ByAnyone & { outcome: Outcome; finding: Finding | null };
  DeliveryReconciled: OfDelivery & { finding: Finding };
  DeliveryResolved: OfDelivery & ByPerson & { as: Resolution };

  HandTaken: OfAgent & ByPerson & { mode: HandMode };
  HandReleased: OfAgent & { holder: Actor; reason: HandReleaseReason };
  HandRequested: OfAgent & ByPerson & { lapsesAt: number };
  HandRequestClosed: OfAgent & ByAnyone & { requester: Actor; reason: 'declined' | 'withdrawn' | 'lapsed' };
  TerminalAttached: OfAgent & ByPerson;
  TerminalDetached: OfAgent & ByPerson;

  PlanPaused: ByPerson;
  PlanUnpaused: ByPerson;
  TaskDispatched: OfAgent & { attempt: number };
  TurnEnded: OfProcess & { how: TurnEnd };
  /** Its agent's last line says that it is blocked. */
  TaskGaveUp: OfProcess;
  /** The task waits for another attempt. With no `reason`, it stalled. */
  TaskRequeued: OfAgent & { attempts: number; durationMs: number; reason?: TaskReason };
  TaskEnded: OfAgent & TaskOutcome & { attempts: number; durationMs: number };
  TimingsDisputed: OfProcess & { conflicts: readonly TimingConflict[] };
  VerdictGiven: OfProcess & { verdict: ReviewVerdict };
  /** The task is to run again, since it is or depends on `work`, the task whose result was rejected. */
  TaskReopened: OfAgent & { work: string; rejections: readonly Rejection[] };
  TaskOutputKept: OfAgent & { chars: number | null; problem: string | null };
  WorkCommitted: CommitResult;

  /** The plan is started next, as a run of its own. `approval` is null for one that needed none. */
  PlanSubmitted: OfSubmittedPlan & {
    callId: string;
    name: string;
    planHash: string;
    share: Share;
    approval: { promptId: string; by: Actor } | null;
  };
  SubmittedPlanStopRequested: OfSubmittedPlan;
  /** `status` is null if the journal has no such run that can be read. */
  SubmittedPlanEnded: OfSubmittedPlan & { status: PlanStatus | null; charge: Charge };
  SubmittedPlanDelivered: OfSubmittedPlan;

  /** Only in a run with gate hooks. A release that would allow without them refuses the run for this event. */
  HooksRequired: { hooks: readonly string[] };
  CallSentToHooks: OfProcess & CallAtHooks;
  /** `about` is the id of the prompt or the call. A veto is in the prompt's evaluation. */
  HooksPassed: OfAgent & { about: string; hooks: readonly string[] };
  HookClaimed: { call: HookCall };
  HookFinished: HookResult & { claim: number; name: string };
}

export type EventType = keyof EventData;

/** `fact` is the number of the runner's fact that an event records, by which a resent fact is known. */
export type DataOf<Type extends EventType> = Readonly<EventData[Type] & { fact?: number }>;

export type RunEvent = { [Type in EventType]: { readonly type: Type; readonly data: DataOf<Type> } }[EventType];
