import { commitInWords } from '#domain/projections/views/describe-branch';
import { actorInWords } from '#domain/actor';
import { chosenInWords } from '#domain/menu';
import {
  codeInWords,
  endReasonInWords,
  findingInWords,
  outcomeInWords,
  reasonInWords,
  taskReasonInWords,
  whyAsked,
  withdrawalInWords,
} from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import type { Envelope } from '#domain/run/model/envelope';
import type { RunEvent } from '#domain/run/model/events';
import { failedSnapshotInWords } from '#domain/run/model/snapshot';
import { sandboxInWords } from '#domain/sandbox/describe';
import { paint } from '../../output/print.js';
import { matchInWords } from '#domain/projections/views/describe-remembered';
import { usageInWords } from '#domain/projections/views/describe-usage';
import { usageView } from '#domain/projections/views/usage-view';

const DETAIL_CHARS = 200;

/** An export may be forged, so every field is escaped before it reaches the terminal. */
const safe = (text: string) => displayLine(text, DETAIL_CHARS);

export function describeEvent(event: Envelope): string {
  const { seq, at, type, data } = event;
  const agent = 'agentId' in data ? `${data.agentId}: ` : '';
  const actor = 'actor' in data && data.actor ? ` by ${safe(actorInWords(data.actor))}` : '';
  const detail = safe(`${agent}${detailOf(event)}`).replace(/: $/, '');
  return `${paint('dim', safe(`${String(seq).padStart(4)}  ${at}`))}  ${safe(type).padEnd(18)}  ${detail}${actor}`.trimEnd();
}

function detailOf({ type, data }: RunEvent): string {
  switch (type) {
    case 'RunStarted':
      return data.agents.map(({ command }) => command).join('; ');
    case 'ProcessStarted':
      return `pid ${data.pid}${data.sandbox ? `. ${sandboxInWords(data.sandbox)}` : ''}`;
    case 'LaunchFailed':
    case 'RecordingFailed':
      return data.message;
    case 'SnapshotTaken':
      return `${data.moment}: tree ${data.tree}${data.patch ? `, changed files: ${data.patch.files}` : ''}`;
    case 'SnapshotFailed':
      return failedSnapshotInWords(data);
    case 'RecordingFinished':
      return `${data.name}${data.truncated ? ', cut at its cap' : ''}`;
    case 'ActivityChanged':
      return data.activity;
    case 'ProcessExited':
      return [data.signal ?? `exit code ${data.exitCode ?? 'unknown'}`, ...(data.warnings ?? [])].join('. ');
    case 'CoverageChanged':
      return [data.coverage, ...data.warnings].join('. ');
    case 'ActionReported':
      return `${data.actionId} ${data.gate}${data.rule === null ? '' : ` (rule ${data.rule})`}, ${data.tool}: ${data.subject ?? data.summary}`;
    case 'ActionEnded':
      return `${data.actionId} ${outcomeInWords(data).toLowerCase()}`;
    case 'ConversationStarted':
      return data.conversationId;
    case 'UsageReported':
      return usageInWords(usageView(data.models));
    case 'TurnFailed':
      return `${data.class} (${data.code})`;
    case 'DenialExplained':
      return `${data.promptId} ${data.told === 'no' ? 'not told' : `told in a ${data.told}`}${data.words === null ? '' : `: ${data.words}`}`;
    case 'PromptDetected':
      return `${data.promptId} ${data.kind}: ${data.subject ?? data.summary}`;
    case 'PromptEvaluated':
      if (!data.automatic) return `ask: ${whyAsked(data)}`;
      return data.rule === null
        ? `${data.action}: ${reasonInWords(data.reason)}`
        : `${data.action} (rule ${data.rule})`;
    case 'ApprovalsRequired':
      return `${data.promptId} needs ${data.needed} people (rule ${data.rule})`;
    case 'ApprovalGiven':
      return data.promptId;
    case 'RuleRemembered':
      return `${data.remembered.id} for the ${data.remembered.scope}, to ${matchInWords(data.remembered.match)}`;
    case 'ProjectRulesLoaded':
      return data.rules.map(({ id }) => id).join(', ');
    case 'RuleForgotten':
      return data.ruleId;
    case 'PromptWithdrawn':
      return withdrawalInWords(data.reason);
    case 'DecisionMade':
      return `${data.deliveryId} ${data.options ? `chose ${chosenInWords(data.options)}` : data.decision === 'ask' ? 'typed text' : data.decision}${data.by === 'policy' ? ' by policy' : ''}`;
    case 'LineAccepted':
      return data.deliveryId;
    case 'DeliverySettled':
      return `${data.deliveryId} ${data.outcome}${data.outcome === 'applied' ? '' : `: ${findingInWords(data.finding)}`}`;
    case 'DeliveryReconciled':
      return `${data.deliveryId} ${findingInWords(data.finding)}`;
    case 'DeliveryResolved':
      return `${data.deliveryId} ${data.as}`;
    case 'HandTaken':
      return data.mode;
    case 'RunnerLost':
      return data.givenUp ? 'given up, and not known to have died' : '';
    case 'RunnerSilent':
      return `since ${new Date(data.since).toISOString()}`;
    case 'EventsLost':
      return `the runner knew of event ${data.knownSeq}`;
    case 'FactRefused':
      return `${data.factType}: ${data.code}`;
    case 'TerminalFailed':
      return data.code;
    case 'JournalRecovered':
      return `it had failed at ${new Date(data.failedAt).toISOString()}`;
    case 'TaskDispatched':
      return `attempt ${data.attempt}`;
    case 'TurnEnded':
      return data.how;
    case 'TimingsDisputed':
      return data.conflicts.map(({ name }) => name).join(', ');
    case 'VerdictGiven':
      return data.verdict;
    case 'TaskReopened':
      return `${data.work} was rejected by ${data.rejections.map(({ taskId }) => taskId).join(', ')}`;
    case 'TaskEnded':
      return [codeInWords(data.status), taskReasonInWords(data)].filter(Boolean).join(': ');
    case 'TaskOutputKept':
      return data.problem ?? `${data.chars ?? 0} characters`;
    case 'WorkCommitted':
      return commitInWords(data);
    case 'CallSentToHooks':
      return data.summary;
    case 'HooksRequired':
    case 'HooksPassed':
      return data.hooks.join(', ');
    case 'HookClaimed':
      return [data.call.name, data.call.process?.agentId].filter(Boolean).join(', for ');
    case 'HookFinished':
      return `${data.name}: ${data.outcome}`;
    case 'RunEndRequested':
      return endReasonInWords(data.reason);
    case 'RunEnded':
      return data.plan ? `plan ${data.plan}` : endReasonInWords(data.reason);
    default:
      return 'reason' in data && data.reason ? codeInWords(data.reason) : '';
  }
}
