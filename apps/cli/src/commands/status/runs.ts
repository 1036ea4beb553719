import type { RunListing } from '#domain/projections/views/run-listing';
import { endReasonInWords } from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import type { RunOutcome } from '#domain/run/model/run-outcome';
import { findRuns, openSearch, type Period, periodQuery } from '../../client/search.js';
import type { Settings } from '../../client/settings.js';
import { ago, printNotice } from '../../output/print.js';
import { printList } from '../../output/table.js';

const AGENTS_NAMED = 4;
const COMMAND_CHARS = 60;

interface Flags extends Period {
  readonly match?: string;
  readonly outcome?: RunOutcome;
  readonly limit: number;
}

export async function listRuns(settings: Settings, { since, until, limit, ...flags }: Flags): Promise<void> {
  const filter = { ...flags, ...periodQuery({ since, until }) };
  const { runs, unreadable } = await findRuns(await openSearch(settings), { ...filter, limit });
  const none =
    Object.keys(filter).length > 0 ? 'No run matches.' : 'There is no run yet. Start one with `belay run -- COMMAND`.';
  await printList(settings.json, runs, none, {
    RUN: ({ runId }) => runId,
    STATUS: runInWords,
    STARTED: ({ startedAt }) => ago(startedAt),
    EVENTS: ({ seq }) => String(seq),
    AGENTS: ({ agentIds, plan }) => {
      const more = agentIds.length - AGENTS_NAMED;
      const named = agentIds.slice(0, AGENTS_NAMED).join(', ');
      return `${plan ? `plan ${plan.name}: ` : ''}${named}${more > 0 ? ` and ${more} more` : ''}`;
    },
    FOLDER: ({ cwd = '' }) => cwd,
    COMMAND: ({ command = '', plan }) =>
      displayLine(
        plan?.submitter ? `submitted by ${plan.submitter.agentId} of run ${plan.submitter.runId}` : command,
        COMMAND_CHARS,
      ),
  });
  for (const { message } of unreadable) printNotice(message);
}

function runInWords({ status, endReason, plan, outcomeInWords }: RunListing): string {
  const details =
    outcomeInWords ?? (plan && plan.status !== 'not_finished' ? plan.status : endReason && endReasonInWords(endReason));
  return details && details !== status ? `${status} (${details})` : status;
}
