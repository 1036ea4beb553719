import type { RunStatus } from '#contracts/messages/projector';
import { spendInWords } from '#domain/projections/views/describe-usage';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { Section } from '../ui/section.js';
import { UsageTable } from './usage-table.js';

/** Nothing for a run in which no agent calls a model. */
export function RunSpend({ run: { runId, status } }: { run: Pick<RunStatus, 'runId' | 'status'> }) {
  const fetched = useFetched('/api/runs/{run}', { run: runId }, status);
  useRefresh(fetched, status !== 'ended');
  const { agents = [], usage: total } = fetched.value ?? {};
  const rows = agents.filter(({ usage }) => spendInWords(usage));
  if (!total || rows.length === 0) return null;
  return (
    <Section title="Spend" aside={<span className="muted">{spendInWords(total)}</span>} panel>
      <UsageTable
        label="Spend by agent"
        axis="Agent"
        rows={rows.map(({ agentId, name, usage }) => ({ key: agentId, name, usage }))}
        total={total}
      />
    </Section>
  );
}
