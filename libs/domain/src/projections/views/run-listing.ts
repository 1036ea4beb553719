import { endReasonInWords, isFailedEnd } from '../../reasons.js';
import { displayLine } from '../../redaction/display.js';
import type { RunOutcome } from '../../run/model/run-outcome.js';
import type { Run, Session } from '../../run/model/state.js';
import { type RunView, runView } from './views.js';

const TEXT_CHARS = 300;

/** A run whose events cannot all be read. What comes before the first such event still counts. */
export interface UnreadableRun {
  readonly runId: string;
  readonly code: 'journal_damaged' | 'journal_too_new';
  readonly message: string;
}

/** A row in a list of runs. A projector of release 0.1.0 gives only the fields of `RunView`. */
export interface RunListing extends RunView {
  /** Of its first agent. Empty for a plan. */
  readonly command?: string;
  readonly cwd?: string;
  readonly outcome?: RunOutcome;
  readonly outcomeInWords?: string;
}

export function runListing(run: Run): Required<RunListing> {
  const agent = run.sessions[0]?.agent;
  return {
    ...runView(run),
    command: displayLine(run.plan ? '' : (agent?.command ?? ''), TEXT_CHARS),
    cwd: displayLine(run.plan?.cwd ?? agent?.cwd ?? '', TEXT_CHARS),
    ...outcomeFields(run),
  };
}

export function outcomeFields(run: Run): { outcome: RunOutcome; outcomeInWords: string } {
  const [outcome, outcomeInWords] = outcomeOf(run);
  return { outcome, outcomeInWords };
}

/** `isClosed` is the store's word on whether it has ended. How it ended is not known. */
export function unreadableListing(run: Run, { code }: UnreadableRun, isClosed: boolean): Required<RunListing> {
  const listing = runListing(run);
  return {
    ...listing,
    status: isClosed ? 'ended' : listing.status,
    endReason: null,
    outcome: 'unreadable',
    outcomeInWords: code === 'journal_damaged' ? 'damaged' : 'needs a newer Belay',
  };
}

/** All that a search of runs looks in. */
export function searchedText({ id, startedBy, plan, sessions }: Run): string {
  const agents = sessions.flatMap(({ agent }) => [agent.agentId, agent.command, agent.cwd, agent.project?.root ?? '']);
  return [...new Set([id, startedBy.name, plan?.name ?? '', ...agents])].join('\n');
}

function outcomeOf({ endedAt, endReason, plan, sessions }: Run): [RunOutcome, string] {
  if (endedAt === null || endReason === null) return ['live', endReason ? 'ending' : plan?.paused ? 'paused' : 'live'];
  const reason = endReasonInWords(endReason);
  if (isFailedEnd(endReason)) return ['failed', reason];
  if (plan?.status) {
    const outcome = plan.status === 'completed' ? 'succeeded' : plan.status === 'cancelled' ? 'stopped' : 'failed';
    return [outcome, endReason === 'completed' ? plan.status : `${plan.status}, ${reason}`];
  }
  const failed = sessions.find(endedBadly);
  if (failed) return ['failed', failureInWords(failed)];
  if (endReason !== 'completed') return ['stopped', reason];
  const wasStopped = sessions.some(({ stopReason }) => stopReason !== null && stopReason !== 'turn_ended');
  return wasStopped ? ['stopped', 'stopped'] : ['succeeded', reason];
}

/** An agent that was told to stop has not failed by doing so. */
export function endedBadly({ exit, stopReason }: Session): boolean {
  return stopReason === 'gate_missing' || (stopReason === null && exit?.exitCode !== 0);
}

function failureInWords({ exit, status, stopReason }: Session): string {
  if (stopReason === 'gate_missing') return 'its hook did not run';
  if (exit) return exit.signal ? `killed by ${exit.signal}` : `exit code ${exit.exitCode}`;
  return status === 'failed' ? 'could not be launched' : status;
}
