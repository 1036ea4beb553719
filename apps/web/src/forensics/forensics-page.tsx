import { Empty, Loaded, Page } from '../page/page.js';
import { useKnownOverview } from '../server/live.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { DateTime } from '../ui/format.js';
import { LinkedRow } from '../ui/linked-row.js';
import { Badge, Note } from '../ui/note.js';
import { type AgentAddress, hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';

const DAYS = 90;

export function ForensicsPage() {
  const agents = useKnownOverview()?.agents ?? [];
  const live = agents.flatMap(({ runId, agentId, uncertainDeliveries, frozen }) =>
    uncertainDeliveries.map((deliveryId) => ({ deliveryId, runId, agentId, frozen })),
  );
  const liveIds = live.map(({ deliveryId }) => deliveryId);
  const statistics = useFetched('/api/statistics', { query: { days: DAYS } }, liveIds.join());
  const others = statistics.value?.uncertain.filter(({ deliveryId }) => !liveIds.includes(deliveryId)) ?? [];
  const open = [...live, ...others.filter((each) => each.open)];
  const settled = others.filter((each) => !each.open);
  useRefresh(statistics, open.length > live.length);
  return (
    <Page title="Forensics" lead="Answers and lines that Belay sent without being sure that they reached the agent.">
      <Deliveries title="Still uncertain" deliveries={open} />
      <Loaded from={statistics}>
        {({ complete }) => (
          <>
            {!complete && <Note tone="warn">Not all runs could be read, so some may be missing.</Note>}
            {settled.length + open.length === 0 && (
              <Empty icon="shield" title="No uncertain write">
                None was found in the last {DAYS} days.
              </Empty>
            )}
            <Deliveries title={`Settled in the last ${DAYS} days`} deliveries={settled} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface Delivery extends AgentAddress {
  readonly deliveryId: string;
  readonly at?: string;
  readonly frozen?: boolean;
}

function Deliveries({ title, deliveries }: { title: string; deliveries: readonly Delivery[] }) {
  if (deliveries.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="panel list" aria-label={title}>
        {deliveries.map(({ deliveryId: id, agentId, runId, at, frozen }) => (
          <LinkedRow key={id} id={id} href={hrefs.delivery(id)} badge={frozen && <Badge tone="bad">frozen</Badge>}>
            To {agentId}, in run {runId}
            {at && (
              <>
                , <DateTime at={at} />
              </>
            )}
          </LinkedRow>
        ))}
      </ul>
    </Section>
  );
}
