import { Actions } from '#domain/projections/actions';
import { durationInWords, timeline, type TimelineEntry } from '#domain/projections/timeline';
import { pipe } from '#domain/projections/projection';
import { displayLine } from '#domain/redaction/display';
import type { ActionView } from '#domain/projections/views/action-view';
import { describeCoverage } from '#domain/projections/views/describe-coverage';
import { describeStatus } from '#domain/projections/views/describe-status';
import { countInWords } from '#domain/run/usage/amounts';
import { modelsInWords, omissionsOf, spendInWords } from '#domain/projections/views/describe-usage';
import type { UsageView } from '#domain/projections/views/usage-view';
import { RunStatistics, statisticsOf } from '#domain/projections/run-statistics';
import type { DecisionCounts } from '#domain/projections/views/statistics';
import { type AgentView, runSnapshot } from '#domain/projections/views/views';
import { endReasonInWords } from '#domain/reasons';
import { type Archive, foldArchive } from './archive.js';

/** How many entries are kept at each end of the timeline, since GitHub shows no summary above 1 MiB. */
const ENTRIES_KEPT = 200;
const TEXT_CHARS = 400;

/** Text from an agent or a user as a code span, in which Markdown finds no markup, link or mention. */
export function codeSpan(text: string): string {
  const line = displayLine(text, TEXT_CHARS);
  const fence = fenceFor(line, 1);
  return `${fence} ${line} ${fence}`;
}

/** A run in Markdown. `outcome` is the caller's own Markdown, and comes first. */
export async function markdownSummary(archive: Archive, outcome: string): Promise<string> {
  const statistics = new RunStatistics();
  const entries: TimelineEntry[] = [];
  let leftOut = 0;
  let head = '';
  const actions = new Actions();
  const calls = new Map<string, number>();
  const countCalls = (views: readonly ActionView[]) => {
    for (const { tool, verdict } of views) if (tool !== null) calls.set(verdict, (calls.get(verdict) ?? 0) + 1);
  };
  const run = await foldArchive(archive, [
    statistics,
    pipe(actions, () => countCalls(actions.takeOld())),
    pipe(timeline, (entry) => {
      if (entries.push(entry) > 2 * ENTRIES_KEPT) leftOut += entries.splice(ENTRIES_KEPT, 1).length;
    }),
    { handle: ({ seq, hash }) => void (head = `${seq}:${hash}`) },
  ]);
  countCalls(actions.all);
  const { agents, endReason, plan, usage } = runSnapshot(run);
  const { hours } = statisticsOf([statistics], 0, true);
  const count = (what: keyof DecisionCounts) => hours.reduce((sum, hour) => sum + hour[what], 0);
  const lines = entries.map(({ at, agentId, text }) =>
    [at.slice(11, 19), ...(agentId !== null && agents.length > 1 ? [displayLine(agentId, 64)] : []), text].join('  '),
  );
  if (leftOut > 0) lines.splice(ENTRIES_KEPT, 0, `… ${leftOut} more, which \`belay replay\` shows …`);
  const fence = fenceFor(lines.join('\n'), 3);
  const ending =
    run.endedAt === null
      ? 'had not ended when this was written'
      : `ended after ${durationInWords(run.endedAt - run.startedAt)} (${plan && endReason === 'completed' ? `plan ${plan.status}` : endReasonInWords(endReason ?? 'completed')})`;
  return [
    `### Belay run ${run.id}`,
    '',
    `${outcome} The run ${ending}.`,
    '',
    ...agents.map(agentLine),
    ...spendLine(usage),
    ...(calls.size > 0
      ? [
          `- Tool calls: ${[...calls].map(([verdict, count]) => `${count} ${verdict}`).join(', ')}. See \`belay actions\`.`,
        ]
      : []),
    ...statistics.uncertain.map(
      ({ deliveryId }) => `- **Delivery ${deliveryId} was uncertain.** See \`belay forensics\`.`,
    ),
    '',
    '| Answered by | Allowed | Denied | Typed |',
    '| --- | --: | --: | --: |',
    `| The policy | ${count('allowedByPolicy')} | ${count('deniedByPolicy')} | 0 |`,
    `| A person | ${count('allowedByPerson')} | ${count('deniedByPerson')} | ${count('typed')} |`,
    '',
    '<details><summary>Timeline, in UTC</summary>',
    '',
    `${fence}text`,
    ...lines,
    fence,
    '',
    '</details>',
    '',
    `The journal's head, for \`belay verify --head\`: \`${head}\``,
    '',
  ].join('\n');
}

function spendLine(usage: UsageView): string[] {
  if (usage.totalTokens === null) return usage.unmeasured > 0 ? ['- Spend: unmeasured.'] : [];
  const kinds = `${countInWords(usage.inputTokens)} input, ${countInWords(usage.outputTokens)} output, ${countInWords(usage.cacheReadTokens)} read from the cache and ${countInWords(usage.cacheWriteTokens)} written to it`;
  const spent = `- Spend: ${spendInWords(usage)}, on ${codeSpan(modelsInWords(usage))}: ${kinds}.`;
  return [[spent, ...omissionsOf(usage, codeSpan)].join(' ')];
}

function agentLine(agent: AgentView): string {
  const line = `- ${codeSpan(agent.agentId)}, ${describeStatus(agent)}${agent.sandboxed ? ', sandboxed' : ''}: ${codeSpan(agent.command)}`;
  const coverage = describeCoverage(agent);
  return coverage?.isGap ? `${line} **${coverage.sentence}**` : line;
}

/** More backticks than the text has in a row, so that the text cannot close the fence. */
function fenceFor(text: string, atLeast: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), atLeast));
}
