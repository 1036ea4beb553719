import { conflictInWords } from './views/describe-checks.js';
import { commitInWords } from './views/describe-branch.js';
import {
  codeInWords,
  endReasonInWords,
  errorInWords,
  findingInWords,
  isSpendLimit,
  reasonInWords,
  type TaskReason,
  taskReasonInWords,
  taskStatusInWords,
  whyAsked,
  withdrawalInWords,
} from '../reasons.js';
import { chosenInWords } from '../menu.js';
import { displayLine } from '../redaction/display.js';
import type { Envelope } from '../run/model/envelope.js';
import { promptAbout, type Prompt, type Run, sessionOf } from '../run/model/state.js';
import { isGivenUp } from '../run/model/finding.js';
import { lostEventsInWords, refusedFactInWords, silenceInWords, terminalFailureInWords } from '../troubles.js';
import { sandboxInWords } from '../sandbox/describe.js';
import { callLine, isToldByItsCall, type Line, type Tone, withItsSubject } from './call-lines.js';
import { failedSnapshotInWords } from '../run/model/snapshot.js';
import type { Projection } from './projection.js';
import { usageInWords } from './views/describe-usage.js';
import { usageView } from './views/usage-view.js';
import { matchInWords } from './views/describe-remembered.js';

const TEXT_CHARS = 400;

export type { Tone };

export interface TimelineEntry {
  readonly seq: number;
  readonly at: string;
  readonly agentId: string | null;
  readonly tone: Tone;
  /** Redacted, and with no control characters. */
  readonly text: string;
}

/** A run in words, a line for each event. Events that are only bookkeeping have none. */
export const timeline = {
  handle(event: Envelope, before: Run | undefined): TimelineEntry | undefined {
    const { seq, at, data } = event;
    const agentId = 'agentId' in data ? data.agentId : null;
    if (isToldByItsCall(event, before)) return undefined;
    const line = callLine(event, before) ?? withItsSubject(lineOf(event, promptAbout(before, event)), event, before);
    return (
      line && { seq, at, agentId, tone: line[0], text: displayLine(line[1], TEXT_CHARS) + spendAtExit(event, before) }
    );
  },
} satisfies Projection<TimelineEntry | undefined>;

function spendAtExit({ type, data }: Envelope, before: Run | undefined): string {
  const hasEnded = type === 'ProcessLost' || (type === 'ProcessExited' && data.reason === 'process_exit');
  const spent = hasEnded && before ? (sessionOf(before, data.agentId)?.usage ?? []) : [];
  return spent.length > 0 ? ` (${usageInWords(usageView(spent))})` : '';
}

export function durationInWords(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const taskReasonOf = (reason: TaskReason) => taskReasonInWords({ reason, exitCode: null, blockers: [] });
const byWhom = ({ actor }: { readonly actor?: { readonly name: string } }) => (actor ? ` by ${actor.name}` : '');

/** `prompt` is the one that the event is about, as it stood before. */
function lineOf({ type, data, at }: Envelope, prompt: Prompt | undefined): Line {
  const after = () => (prompt ? ` after ${durationInWords(Date.parse(at) - prompt.detectedAt)}` : '');
  switch (type) {
    case 'RunStarted':
      if (data.plan) {
        const { name, resumes, submitter } = data.plan;
        if (submitter) return ['plain', `Plan ${name} submitted by ${submitter.agentId} of run ${submitter.runId}`];
        return ['plain', `Plan ${name} started${byWhom(data)}${resumes ? `, resuming run ${resumes}` : ''}`];
      }
      return ['plain', `Run started${byWhom(data)}: ${data.agents.map(({ command }) => command).join('; ')}`];
    case 'PolicyReloaded':
      return ['plain', `Policy replaced${byWhom(data)}`];
    case 'RuleRemembered': {
      const { id, scope, match } = data.remembered;
      return ['plain', `Rule ${id} remembered for the ${scope}${byWhom(data)}, to ${matchInWords(match)}`];
    }
    case 'ProjectRulesLoaded':
      return ['plain', `Rules remembered for the project now hold: ${data.rules.map(({ id }) => id).join(', ')}`];
    case 'RuleForgotten':
      return ['plain', `Rule ${data.ruleId} ${data.actor ? `forgotten${byWhom(data)}` : 'is no longer found'}`];
    case 'ApprovalsRequired':
      return ['asks', `Rule "${data.rule}" needs ${data.needed} different people to allow it`];
    case 'ApprovalGiven':
      return ['plain', `Approved${byWhom(data)}${after()}`];
    case 'EpochTaken':
      return ['trouble', data.reason === 'thaw' ? `Thawed${byWhom(data)}` : 'A new supervisor took the run over'];
    case 'JournalRecovered':
      return ['trouble', `The journal works again, after failing at ${new Date(data.failedAt).toISOString()}`];
    case 'RunnerLost':
      if (!data.givenUp) return ['trouble', 'The runner died'];
      return ['trouble', `The runner was given up${byWhom(data)}. Whether its agents still run is not known`];
    case 'RunnerSilent':
      return ['trouble', silenceInWords(data.since)];
    case 'RunnerReplaced':
      return ['plain', 'The runner was restarted, and its agents went on'];
    case 'RunnerAnswered':
      return ['plain', 'The runner answers again'];
    case 'EventsLost':
      return ['trouble', lostEventsInWords(data)];
    case 'FactRefused':
      return ['trouble', refusedFactInWords(data)];
    case 'TerminalFailed':
      return ['trouble', terminalFailureInWords(data)];
    case 'RunEndRequested':
      return data.reason === 'completed'
        ? undefined
        : ['plain', `End requested${byWhom(data) || ` (${endReasonInWords(data.reason)})`}`];
    case 'RunEnded':
      return ['plain', data.plan ? `Plan ended: ${data.plan}` : `Run ended (${endReasonInWords(data.reason)})`];

    case 'LaunchRequested':
      return data.process > 1 ? ['plain', `Launched again${byWhom(data)}`] : undefined;
    case 'ProcessStarted': {
      const notes = [...(data.sandbox ? [sandboxInWords(data.sandbox)] : []), ...data.warnings];
      return ['plain', [`Started as pid ${data.pid}.`, ...notes].join(' ').replace(/^([^.]*)\.$/, '$1')];
    }
    case 'LaunchFailed':
    case 'RecordingFailed':
      return ['trouble', data.message];
    case 'SnapshotFailed':
      return ['trouble', failedSnapshotInWords(data)];
    case 'RecordingFinished':
      return data.truncated
        ? ['trouble', 'Its recording reached its size cap, and lacks the output after that']
        : undefined;
    case 'StopRequested':
      if (data.reason === 'gate_missing') return undefined;
      if (isSpendLimit(data.reason)) return ['trouble', `Stopped: ${taskReasonOf(data.reason)}`];
      if (data.reason === 'stalled') return ['trouble', 'Silent for too long, so it is stopped'];
      return data.reason === 'run_end' || data.reason === 'turn_ended'
        ? undefined
        : ['plain', `${data.reason === 'stop' ? 'Stop' : 'Restart'} requested${byWhom(data)}`];
    case 'StopFailed':
      return ['trouble', 'Could not be stopped, and is still running'];
    case 'ProcessExited': {
      const how = data.signal === null ? `Exited with code ${data.exitCode ?? 'unknown'}` : `Ended by ${data.signal}`;
      if (data.warnings) return ['trouble', [`${how}.`, ...data.warnings].join(' ')];
      return ['plain', data.reason === 'process_exit_stale' ? `${how} (an earlier process, reported late)` : how];
    }
    case 'ProcessLost':
      return ['trouble', 'Lost with its runner'];
    case 'HandTaken':
      return ['plain', data.mode === 'hold' ? `${data.actor.name} took the terminal` : `${data.actor.name} typed`];

    case 'PromptDetected':
      return [
        'asks',
        `Asks (${data.kind}${data.exact || data.subject === null ? '' : ', not exact'}): ${data.subject ?? data.summary}`,
      ];
    case 'PromptEvaluated':
      return data.automatic ? undefined : ['asks', `Waits for a person. ${whyAsked(data)}`];
    case 'DecisionMade': {
      const who = data.actor?.name ?? (data.rule === null ? 'the policy' : `rule "${data.rule}"`);
      const why = data.by === 'policy' && data.rule === null ? `. ${reasonInWords(data.reason)}` : '';
      if (data.options) return ['plain', `Answered with ${chosenInWords(data.options)} by ${who}${after()}`];
      if (data.decision === 'ask') return ['plain', `Answered with typed text by ${who}${after()}`];
      return data.decision === 'allow'
        ? ['allowed', `Allowed by ${who}${after()}${why}`]
        : ['denied', `Denied by ${who}${after()}${why}`];
    }
    case 'PromptAnsweredAtTerminal':
      return [
        'plain',
        `Answered at the terminal${byWhom(data)}${after()}${prompt?.actionId ? '' : '; the choice is not known'}`,
      ];
    case 'DenialExplained': {
      if (data.told === 'reply' && data.words === null) return undefined;
      const told = data.told === 'no' ? 'The agent was not told why' : 'The agent was told why';
      return ['plain', data.words === null ? told : `${told}: ${data.words}`];
    }
    case 'PromptWithdrawn':
      return data.reason === 'closed_during_answer'
        ? undefined
        : ['plain', `The prompt went away${after()} (${withdrawalInWords(data.reason)})`];

    case 'LineAccepted':
      return ['plain', `A line was sent${byWhom(data)}`];
    case 'DeliverySettled':
      return data.outcome === 'applied'
        ? undefined
        : ['trouble', `Delivery ${data.deliveryId}: ${findingInWords(data.finding)}`];
    case 'DeliveryReconciled':
      return [
        'trouble',
        `${isGivenUp(data.finding) ? 'Delivery' : 'The runner reports on'} ${data.deliveryId}: ${findingInWords(data.finding)}`,
      ];
    case 'DeliveryResolved':
      return ['plain', `Delivery ${data.deliveryId} resolved as ${codeInWords(data.as)}${byWhom(data)}`];

    case 'PlanPaused':
    case 'PlanUnpaused':
      return ['plain', `Plan ${type === 'PlanPaused' ? 'paused' : 'unpaused'}${byWhom(data)}`];
    case 'PlanSubmitted': {
      const approved = data.approval ? `, approved by ${data.approval.by.name}` : '';
      return ['plain', `Submitted the plan ${data.name} as run ${data.planRunId}${approved}`];
    }
    case 'SubmittedPlanStopRequested':
      return ['plain', `Asked to stop its plan, run ${data.planRunId}`];
    case 'SubmittedPlanEnded':
      return data.status
        ? ['plain', `Its plan, run ${data.planRunId}, ended: ${data.status}`]
        : ['trouble', `Its plan, run ${data.planRunId}, did not start, or cannot be read`];
    case 'SubmittedPlanDelivered':
      return ['plain', `Took the result of its plan, run ${data.planRunId}`];
    case 'TurnFailed':
      return ['trouble', `Its turn failed: ${errorInWords(data.class)} (${data.code})`];
    case 'TurnEnded':
      return ['plain', 'Its turn ended'];
    case 'TaskRequeued':
      return ['plain', `Task queued for another attempt: ${taskReasonOf(data.reason ?? 'stalled')}`];
    case 'TimingsDisputed':
      return ['trouble', `It says that ${data.conflicts.map(conflictInWords).join('; and that ')}`];
    case 'TaskReopened':
      return data.agentId === data.work
        ? ['denied', `Its work was sent back by ${data.rejections.map(({ taskId }) => taskId).join(', ')}`]
        : ['plain', `Task queued again, to follow ${data.work}`];
    case 'TaskEnded': {
      const tone = data.status === 'succeeded' ? 'allowed' : data.status === 'failed' ? 'denied' : 'plain';
      return [tone, [`Task ${taskStatusInWords(data.status)}`, taskReasonInWords(data)].filter(Boolean).join(': ')];
    }
    case 'TaskOutputKept':
      return data.problem === null ? undefined : ['trouble', `Its output could not be kept: ${data.problem}`];
    case 'WorkCommitted':
      return [data.problem === null ? 'plain' : 'trouble', commitInWords(data)];
    case 'HookFinished': {
      const code = data.exitCode ? ` with exit code ${data.exitCode}` : '';
      return data.outcome === 'succeeded'
        ? ['plain', `Hook ${data.name} ran`]
        : ['trouble', `Hook ${data.name}: ${codeInWords(data.outcome)}${code} ${data.output}`.trim()];
    }
    default:
      return undefined;
  }
}
