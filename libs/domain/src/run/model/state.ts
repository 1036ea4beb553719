import type { Actor } from '../../actor.js';
import type { CallAtHooks, HookQueue } from './hook.js';
import type { Exit } from '../../launch.js';
import type { PlanProgress, Task } from './plan-state.js';
import type { TurnEnd } from './plan.js';
import type { Quorum } from '../../policy/approvals-needed.js';
import type { Match, Policy } from '../../policy/policy.js';
import type { RememberedRule } from '../../policy/remembered-rule.js';
import type { Action } from '../../policy/verdict.js';
import type { Finding } from './finding.js';
import type { LedgerIdentity } from './ledger.js';
import type {
  Activity,
  AgentIdentity,
  DataOf,
  Evaluation,
  HandMode,
  Hosting,
  Offer,
  PromptDetails,
  PromptOrigin,
  RunEvent,
  Recording,
} from './events.js';
import type { EndReason } from '../../reasons.js';
import type { Coverage, OpenAction } from './action.js';
import type { Submissions } from './submission.js';
import type { ErrorClass, ModelUsage, Spending } from './usage.js';

/** A run's state, folded from its events. Finished prompts and deliveries are dropped, so it stays small. */
export interface Run {
  readonly id: string;
  readonly seq: number;
  readonly epoch: number;
  readonly runnerId: string;
  /** Null once the runner was lost. */
  readonly hosting: Hosting | null;
  /** Since when the runner has not answered, once that has lasted long enough to be journaled. */
  readonly silentSince: number | null;
  /** The last fact of this hosting that an event records. */
  readonly lastFact: number;
  readonly startedAt: number;
  readonly startedBy: Actor;
  readonly promptTimeoutMs: number | null;
  readonly spending: Spending;
  /** How many times its policy was replaced, or a remembered rule forgotten. */
  readonly policyReloads: number;
  /** Its own, and a copy of those of its agents' projects. */
  readonly remembered: readonly RememberedRule[];
  readonly lastOutageAt: number | null;
  /** Set from the moment the run begins to end. */
  readonly endReason: EndReason | null;
  readonly endedAt: number | null;
  readonly sessions: readonly Session[];
  readonly plan: PlanProgress | null;
  readonly hooks: HookQueue;
}

export type ProcessStatus = 'starting' | 'running' | 'stopping' | 'stopped' | 'exited' | 'failed' | 'lost';

export interface Session {
  readonly agent: AgentIdentity;
  readonly policy: Policy;
  /** In a plan, each session is a task. */
  readonly task: Task | null;
  /** Whether the runner holds the launch spec. */
  readonly launchable: boolean;
  /** Counts launches, from 1. */
  readonly process: number;
  readonly status: ProcessStatus;
  readonly activity: Activity;
  readonly pid: number | null;
  readonly exit: Exit | null;
  /** Why the process was last told to stop. */
  readonly stopReason: DataOf<'StopRequested'>['reason'] | null;
  /** How its first turn ended. That is reported only where something is to end with it. */
  readonly turn: TurnEnd | null;
  /** The error on which this process's latest failed turn ended. */
  readonly error: ErrorClass | null;
  /** What this process has spent, and what those before it had. */
  readonly usage: readonly ModelUsage[];
  readonly earlierUsage: readonly ModelUsage[];
  readonly submissions: Submissions;
  /** Null if nothing was answered, or a later call has gone ahead. */
  readonly lastAnswer: Action | 'unknown' | null;
  /** What a user should know about the launch, or why it failed. */
  readonly notes: readonly string[];
  readonly recording: Recording | null;
  /** Who asked for the restart that is under way. */
  readonly restartFor: Actor | null;
  /** Processes that were given up as lost, whose real exit may still be reported. */
  readonly lostProcesses: readonly number[];
  readonly coverage: Coverage;
  /** Its hook is set up, and has yet to prove that it runs. */
  readonly awaitsGate: boolean;
  /** The last that any of its processes has named. */
  readonly conversationId: string | null;
  /** Oldest first. At most one is a dialog on the screen, and the others are held. */
  readonly prompts: readonly Prompt[];
  readonly actions: readonly OpenAction[];
  readonly callsAtHooks: readonly (CallAtHooks & { readonly hasPassed: boolean })[];
  /** The answer or line that is being written. There is at most one at a time. */
  readonly delivery: Delivery | null;
  readonly uncertainDeliveries: readonly UncertainDelivery[];
  readonly hand: Hand | null;
  /** The request id of the last line, by which a resent request is known. */
  readonly lastLineRequest: string | null;
  readonly holdEndedAt: number | null;
  readonly automaticInARow: number;
  /** The times of the policy's latest decisions, as many as its rate limit needs. */
  readonly automaticAt: readonly number[];
  /** Answers that may still be inside the repeat window, oldest first. */
  readonly answered: readonly { readonly signature: string; readonly at: number }[];
}

export interface Prompt extends PromptDetails, PromptOrigin {
  readonly id: string;
  readonly detectedAt: number;
  /** The journal lacks the end of its subject, or part of its tool's arguments. */
  readonly cut: boolean;
  /** When the agent will take a key. */
  readonly readyAt: number;
  /** Null until the policy has judged it. Only then is the prompt pending. */
  readonly evaluation: Evaluation | null;
  readonly evaluatedAt: number;
  readonly offer: Offer;
  /** The rules that would allow it, if it waits only because none does. */
  readonly proposal: readonly Match[] | undefined;
  /** Null if one person's allow is enough. */
  readonly approvals: Approvals | null;
  readonly hasPassedHooks: boolean;
  readonly typedOverBy: Actor | null;
  /** Why the policy may not answer a second time, if its first answer turns out not to have been written. */
  readonly overtakenBy: 'operator_attached' | 'policy_changed' | null;
}

export interface Approvals extends Quorum {
  readonly given: readonly Actor[];
}

export interface Delivery {
  readonly id: string;
  /** The `seq` of the event that allows it. */
  readonly seq: number;
  readonly epoch: number;
  readonly process: number;
  readonly hosting: string;
  readonly ledger: LedgerIdentity;
  /** Null for a line. */
  readonly answers: { readonly promptId: string; readonly signature: string; readonly decision: Action } | null;
  readonly actor: Actor | null;
}

/** A delivery whose effect is not known. With no finding yet, its write may even be still to come. */
export interface UncertainDelivery {
  readonly delivery: Delivery;
  readonly finding: Finding | null;
}

export interface Hand {
  readonly holder: Actor;
  readonly mode: HandMode;
  readonly takenAt: number;
  readonly request: { readonly by: Actor; readonly lapsesAt: number } | null;
}

export function sessionOf(run: Run, agentId: string): Session | undefined {
  return run.sessions.find((session) => session.agent.agentId === agentId);
}

export function promptOf(session: Session | undefined, promptId: string | null | undefined): Prompt | undefined {
  return session?.prompts.find(({ id }) => id === promptId);
}

/** The open prompt that an event is about. */
export function promptAbout(run: Run | undefined, { data }: RunEvent): Prompt | undefined {
  return run && 'promptId' in data ? promptOf(sessionOf(run, data.agentId), data.promptId) : undefined;
}

/** The prompt that is on the session's screen. */
export function dialogOf({ prompts }: Session): Prompt | undefined {
  return prompts.find(({ held }) => !held);
}

export function actionOf(session: Session | undefined, actionId: string | null | undefined): OpenAction | undefined {
  return session?.actions.find(({ id }) => id === actionId);
}

export function callAtHooks(session: Session | undefined, actionId: string) {
  return session?.callsAtHooks.find((call) => call.actionId === actionId);
}

export function isAlive({ status }: Pick<Session, 'status'>): boolean {
  return status === 'starting' || status === 'running' || status === 'stopping';
}

export function isFrozen(session: Session): boolean {
  return isAlive(session) && session.uncertainDeliveries.some(({ delivery }) => delivery.process === session.process);
}

/** Whether the runner may still be writing a delivery to the session. */
export function hasDeliveryInFlight(session: Session): boolean {
  return session.delivery !== null || session.uncertainDeliveries.some(({ finding }) => finding === null);
}

export type PromptPhase = 'pending' | 'delivering' | 'uncertain' | 'typed_at_terminal';

export function phaseOf(prompt: Prompt, session: Session): PromptPhase {
  if (session.delivery?.answers?.promptId === prompt.id) return 'delivering';
  if (session.uncertainDeliveries.some(({ delivery }) => delivery.answers?.promptId === prompt.id)) return 'uncertain';
  return prompt.typedOverBy ? 'typed_at_terminal' : 'pending';
}

/** Whether a question is open that a line could answer by accident. A line is just what a silent wait is for. */
export function isAsking({ prompts }: Session): boolean {
  return prompts.some(({ silent }) => !silent);
}
