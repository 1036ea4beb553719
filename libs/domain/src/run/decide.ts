import { type Actor, mayAct } from '../actor.js';
import { AGENTS_PER_RUN_MAX } from '../limits.js';
import { pause } from './plans/plans.js';
import type { Command, CommandOf, PersonCommand, Refused } from './model/commands.js';
import { advance } from './advance.js';
import { answer, sendLine } from './deliveries/answers.js';
import { recordFinding, resolve } from './deliveries/deliveries.js';
import { recordFacts } from './record-facts.js';
import { holdHand, recordKeysReturned, recordEntry, releaseHand, renewHand, resize, typeKeys } from './hand/hand.js';
import { declineHand, handOver, requestHand } from './hand/hand-over.js';
import { endRun, launch, restart, start, stop } from './processes/processes.js';
import { reloadPolicy } from './prompts/prompts.js';
import {
  abandon,
  recordEventsLost,
  recordOutage,
  recordRunnerLost,
  recordRunnerSilence,
  takeOver,
} from './processes/recovery.js';
import { recordLaunchRefused } from './processes/refused-messages.js';
import { type DecisionContext, DecisionDraft, type SupervisedRun } from './evolve/decision-draft.js';
import type { DataOf, Hosting, RunEvent } from './model/events.js';
import { beginRun } from './evolve/evolve.js';
import { sessionOf } from './model/state.js';
import { forgetRunRule, syncProjectRules } from './prompts/remembered.js';
import {
  deliverSubmittedPlan,
  recordSubmittedPlanEnded,
  stopSubmittedPlan,
  submitPlan,
} from './submissions/submissions.js';
import { followSubmitter } from './submissions/submitted-run.js';

export interface Decision extends SupervisedRun {
  readonly events: readonly RunEvent[];
  /** A refused command causes no event. */
  readonly refused?: Refused;
}

export function refusalToStart(actor: Actor, agents: number): Refused {
  if (!mayAct(actor)) return 'read_only_actor';
  return agents > AGENTS_PER_RUN_MAX ? 'too_many_agents' : undefined;
}

/** The first events of a run, whose launch specs the runner already holds. */
export function decideStart(runId: string, started: DataOf<'RunStarted'>, hosting: Hosting, now: number): Decision {
  const begun = { run: beginRun(runId, started, now), keyboards: new Map() };
  const draft = new DecisionDraft(begun, { now, journalFailed: false, draining: false });
  draft.add({ type: 'RunHosted', data: { hosting, agents: started.agents } });
  const { gates } = draft.run.hooks;
  if (gates.length > 0) draft.add({ type: 'HooksRequired', data: { hooks: gates } });
  for (const session of started.plan ? [] : draft.run.sessions) launch(draft, session, started.actor);
  return {
    run: draft.run,
    keyboards: draft.keyboards,
    events: [{ type: 'RunStarted', data: started }, ...draft.events],
  };
}

/** The events that a command causes, followed by all that then follows by itself, such as the policy's answer. */
export function decide(before: SupervisedRun, command: Command, context: DecisionContext): Decision {
  const draft = new DecisionDraft(before, context);
  const refused = 'actor' in command ? handlePersonCommand(draft, command) : handleSystemCommand(draft, command);
  if (refused) return { run: before.run, keyboards: draft.keyboards, events: [], refused };
  if (draft.run.endedAt === null && !context.journalFailed) advance(draft);
  return { run: draft.run, keyboards: draft.keyboards, events: draft.events };
}

function handlePersonCommand(draft: DecisionDraft, command: PersonCommand): Refused {
  const refused = preconditionRefusal(draft, command);
  if (refused) return refused;
  switch (command.type) {
    case 'Answer':
      return answer(draft, command);
    case 'Resolve':
      return resolve(draft, command);
    case 'End':
      endRun(draft, 'ended_by_operator', { actor: command.actor });
      return undefined;
    case 'Abandon':
      abandon(draft, command);
      return undefined;
    case 'Thaw':
      return draft.context.journalFailed ? undefined : 'not_frozen';
    case 'Pause':
    case 'Unpause':
      return pause(draft, command);
    case 'ReloadPolicy':
      reloadPolicy(draft, command);
      return undefined;
    case 'ForgetRule':
      return forgetRunRule(draft, command);
    default:
      return handleAgentCommand(draft, command);
  }
}

const EVEN_WHILE_ENDING: readonly Command['type'][] = [
  'End',
  'Abandon',
  'Thaw',
  'Resolve',
  'RenewHand',
  'ReleaseHand',
  'RecordEntry',
];
const EVEN_WITHOUT_JOURNAL: readonly Command['type'][] = ['End', 'Thaw', 'Stop', 'RenewHand'];

/** The checks that every request of a person passes first, in the order in which they are refused. */
function preconditionRefusal({ run, context }: DecisionDraft, command: PersonCommand): Refused {
  if (!mayAct(command.actor)) return 'read_only_actor';
  if (run.endedAt !== null && command.type !== 'Resolve') {
    return command.type === 'Answer' ? 'decision_stale' : 'run_stale';
  }
  if ('agentId' in command && !sessionOf(run, command.agentId)) return 'agent_unknown';
  if (context.draining) return 'runtime_stopped';
  if (run.endReason !== null && !EVEN_WHILE_ENDING.includes(command.type)) return 'runtime_stopped';
  return context.journalFailed && !EVEN_WITHOUT_JOURNAL.includes(command.type) ? 'audit_unavailable' : undefined;
}

function handleAgentCommand(draft: DecisionDraft, command: Extract<PersonCommand, { agentId: string }>): Refused {
  const session = sessionOf(draft.run, command.agentId);
  if (!session) return 'agent_unknown';
  switch (command.type) {
    case 'SendLine':
      return sendLine(draft, session, command);
    case 'Start':
      return start(draft, session, command);
    case 'Stop':
      return stop(draft, session, command);
    case 'Restart':
      return restart(draft, session, command);
    case 'HoldHand':
      return holdHand(draft, session, command);
    case 'RenewHand':
      return renewHand(draft, session, command);
    case 'ReleaseHand':
      return releaseHand(draft, session, command);
    case 'RequestHand':
      return requestHand(draft, session, command);
    case 'GrantHand':
      return handOver(draft, session, command);
    case 'DeclineHand':
      return declineHand(draft, session, command);
    case 'Type':
      return typeKeys(draft, session, command);
    case 'Resize':
      return resize(draft, session, command);
    case 'RecordEntry':
      return recordEntry(draft, command);
  }
}

function handleSystemCommand(draft: DecisionDraft, command: Exclude<Command, PersonCommand>): Refused {
  if (draft.context.journalFailed) return 'audit_unavailable';
  if (isAgentsRequest(command)) return draft.run.endedAt === null ? handleAgentsRequest(draft, command) : 'run_stale';
  if (command.type === 'RecordFinding') recordFinding(draft, command);
  else if (draft.run.endedAt === null) handleInLiveRun(draft, command);
  return undefined;
}

/** All that an agent can ask for by itself. */
const AGENTS_REQUESTS = ['SubmitPlan', 'StopSubmittedPlan', 'DeliverSubmittedPlan'] as const;
type AgentsRequest = Extract<Command, { type: (typeof AGENTS_REQUESTS)[number] }>;

function isAgentsRequest(command: Command): command is AgentsRequest {
  return AGENTS_REQUESTS.some((type) => type === command.type);
}

function handleAgentsRequest(draft: DecisionDraft, command: AgentsRequest): Refused {
  if (command.type === 'SubmitPlan') return submitPlan(draft, command);
  return command.type === 'StopSubmittedPlan'
    ? stopSubmittedPlan(draft, command)
    : deliverSubmittedPlan(draft, command);
}

function handleInLiveRun(
  draft: DecisionDraft,
  command: Exclude<Command, PersonCommand | AgentsRequest | CommandOf<'RecordFinding'>>,
): void {
  switch (command.type) {
    case 'TakeOver':
      return takeOver(draft, command);
    case 'RecordFacts':
      return recordFacts(draft, command);
    case 'RecordKeysReturned':
      return recordKeysReturned(draft, command);
    case 'RecordRunnerLost':
      return recordRunnerLost(draft, command.hostingId);
    case 'RecordSilence':
      return recordRunnerSilence(draft, command);
    case 'RecordEventsLost':
      return recordEventsLost(draft, command.lostSeq);
    case 'RecordLaunchRefused':
      return recordLaunchRefused(draft, command);
    case 'RecordOutage':
      return recordOutage(draft, command.outageAt);
    case 'SyncProjectRules':
      return syncProjectRules(draft, command);
    case 'RecordSubmittedPlanEnded':
      return recordSubmittedPlanEnded(draft, command);
    case 'FollowSubmitter':
      return followSubmitter(draft, command);
    case 'Tick':
      return;
  }
}
