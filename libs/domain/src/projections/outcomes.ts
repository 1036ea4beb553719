import { endReasonInWords, isFailedEnd, reasonInWords } from '../reasons.js';
import { displayLine } from '../redaction/display.js';
import type { DataOf, RunEvent } from '../run/model/events.js';
import { promptAbout, type Run, type Session } from '../run/model/state.js';
import type { Projection } from './projection.js';
import { endedBadly } from './views/run-listing.js';

const SUMMARY_CHARS = 120;
const NAME_CHARS = 64;
const AGENTS_LISTED = 5;

/** Word of something that is over, and needs nobody: a denial, or the end of a run. */
export interface OutcomeNotice {
  /** The same for each reader of the journal, so that it can be sent once. */
  readonly id: string;
  readonly kind: 'denied' | 'run_ended';
  readonly severity: 'info' | 'warning';
  readonly runId: string;
  readonly agentId?: string;
  readonly promptId?: string;
  /** Redacted. */
  readonly details: string;
}

export const outcomes = {
  handle(event: RunEvent, before: Run | undefined, after: Run): OutcomeNotice | undefined {
    const { type, data } = event;
    const runId = after.id;
    if (type === 'RunEnded') {
      const hasFailed =
        isFailedEnd(data.reason) || (data.plan ? data.plan !== 'completed' : after.sessions.some(endedBadly));
      const ends = data.plan ? [`The plan's status: ${data.plan}.`] : agentEnds(after.sessions);
      const details = [`${endReasonInWords(data.reason).replace(/^./, (first) => first.toUpperCase())}.`, ...ends].join(
        ' ',
      );
      return { id: `${runId}-ended`, kind: 'run_ended', severity: hasFailed ? 'warning' : 'info', runId, details };
    }
    if (type !== 'DecisionMade' || data.decision !== 'deny') return undefined;
    const { agentId, promptId, actor } = data;
    const details = `${displayLine(promptAbout(before, event)?.summary ?? '', SUMMARY_CHARS)}\n${whoDenied(data)}`;
    const severity = actor ? 'info' : 'warning';
    return { id: `${promptId}-denied`, kind: 'denied', severity, runId, agentId, promptId, details };
  },
} satisfies Projection<OutcomeNotice | undefined>;

function whoDenied({ actor, rule, reason }: DataOf<'DecisionMade'>): string {
  if (actor) return `Denied by ${actor.name}.`;
  return rule === null
    ? `Denied by the policy. ${reasonInWords(reason)}`
    : `Denied by the rule "${displayLine(rule, NAME_CHARS)}".`;
}

function agentEnds(sessions: readonly Session[]): string[] {
  const ends = sessions.slice(0, AGENTS_LISTED).map(({ agent, exit, status, stopReason }) => {
    const end = stopReason === null && exit ? (exit.signal ?? `exit code ${exit.exitCode}`) : status;
    return `${displayLine(agent.agentId, NAME_CHARS)}: ${end}.`;
  });
  return sessions.length > ends.length ? [...ends, `And ${sessions.length - ends.length} more.`] : ends;
}
