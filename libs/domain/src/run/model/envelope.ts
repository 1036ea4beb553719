import { Refusal } from '../../refusals.js';
import type { EventType, RunEvent } from './events.js';

/** Takes an event of one version to the next. */
export type Upgrade = (event: { readonly type: string; readonly data: object }) => { type: string; data: object };

/**
 * The version with which each type is written. A new type begins at 2: Belay 0.1.0 refuses that as too new, but would
 * take any type with version 1 for one that it knows.
 */
export const EVENT_VERSIONS: Readonly<Record<EventType, number>> = {
  RunStarted: 1,
  RunHosted: 1,
  RunnerLost: 1,
  EpochTaken: 1,
  JournalRecovered: 1,
  PolicyReloaded: 1,
  RunEndRequested: 1,
  RunEnded: 1,
  LaunchRequested: 1,
  ProcessStarted: 1,
  RecordingFinished: 1,
  RecordingFailed: 1,
  LaunchFailed: 1,
  ActivityChanged: 1,
  StopRequested: 1,
  StopFailed: 1,
  ProcessExited: 1,
  ProcessLost: 1,
  PromptDetected: 1,
  PromptEvaluated: 1,
  PromptTypedOver: 1,
  PromptAnsweredAtTerminal: 1,
  PromptWithdrawn: 1,
  DecisionMade: 1,
  LineAccepted: 1,
  DeliverySettled: 1,
  DeliveryReconciled: 1,
  DeliveryResolved: 1,
  HandTaken: 1,
  HandReleased: 1,
  HandRequested: 1,
  HandRequestClosed: 1,
  TerminalAttached: 1,
  TerminalDetached: 1,
  PlanPaused: 1,
  PlanUnpaused: 1,
  TaskDispatched: 1,
  TurnEnded: 1,
  TaskRequeued: 1,
  TaskEnded: 1,
  TaskOutputKept: 1,
  HookClaimed: 1,
  HookFinished: 1,
  RunnerSilent: 2,
  RunnerAnswered: 2,
  RunnerReplaced: 2,
  EventsLost: 2,
  FactRefused: 2,
  TerminalFailed: 2,
  RecordingSegmentClosed: 2,
  SnapshotTaken: 2,
  SnapshotFailed: 2,
  CoverageChanged: 2,
  ActionReported: 2,
  ActionEnded: 2,
  UsageReported: 2,
  ConversationStarted: 2,
  TurnFailed: 2,
  TaskGaveUp: 2,
  DenialExplained: 2,
  RuleRemembered: 2,
  ProjectRulesLoaded: 2,
  RuleForgotten: 2,
  ApprovalsRequired: 2,
  ApprovalGiven: 2,
  VerdictGiven: 2,
  TaskReopened: 2,
  TimingsDisputed: 2,
  WorkCommitted: 2,
  PlanSubmitted: 2,
  SubmittedPlanStopRequested: 2,
  SubmittedPlanEnded: 2,
  SubmittedPlanDelivered: 2,
  HooksRequired: 2,
  CallSentToHooks: 2,
  HooksPassed: 2,
};

/**
 * Stored events never change, since their hashes cover them. A change to a type's meaning raises its version, and adds
 * a step here that leads up to it. Readers then see only the newest shapes.
 */
const UPGRADES: Readonly<Partial<Record<EventType, readonly Upgrade[]>>> = {};

const KNOWN_VERSIONS: ReadonlyMap<string, number> = new Map(Object.entries(EVENT_VERSIONS));

export interface Stamp {
  readonly runId: string;
  readonly seq: number;
  readonly id: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
}

/** An event as everyone outside the supervisor sees it. */
export type Envelope = RunEvent & {
  readonly runId: string;
  readonly seq: number;
  readonly id: string;
  readonly v: number;
  /** ISO 8601, in UTC. */
  readonly at: string;
  /** On the last event of a run, and on any that is added after it. */
  readonly seal?: { readonly key: string; readonly signature: string };
  readonly hash: string;
};

export function encodeEvent({ type, data }: RunEvent, { runId, seq, id, at }: Stamp): string {
  return JSON.stringify({ runId, seq, id, type, v: EVENT_VERSIONS[type], at: new Date(at).toISOString(), data });
}

/** Refuses an event of a type or version that this build does not know, since nothing after it can be understood. */
export function decodeEvent(stored: { readonly body: string; readonly hash: string }): Envelope {
  const event = JSON.parse(stored.body) as Envelope;
  const v = KNOWN_VERSIONS.get(event.type);
  if (v === undefined) throw tooNew(event, 'is of a type that this Belay does not know');
  return Object.assign(event.v === v ? event : upgraded(event, UPGRADES[event.type] ?? [], v), { hash: stored.hash });
}

/** The last of `upgrades` leads to version `v`. */
export function upgraded(event: Envelope, upgrades: readonly Upgrade[], v = upgrades.length + 1): Envelope {
  const oldest = v - upgrades.length;
  if (!(event.v >= oldest && event.v <= v))
    throw tooNew(event, `has version ${event.v}, and this Belay reads up to ${v}`);
  const steps = upgrades.slice(event.v - oldest);
  return {
    ...event,
    ...steps.reduce<Parameters<Upgrade>[0]>((older, upgrade) => upgrade(older), event),
    v,
  } as Envelope;
}

function tooNew({ seq, runId }: Envelope, problem: string): Refusal {
  return new Refusal('journal_too_new', `Event ${seq} of run ${runId} ${problem}. Upgrade Belay to read that run.`);
}

export function isTooNew(error: unknown): error is Refusal {
  return error instanceof Refusal && error.code === 'journal_too_new';
}
