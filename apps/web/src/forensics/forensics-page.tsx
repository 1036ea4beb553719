import { Empty, Loaded, Page } from '../page/page.js';
import { useKnownOverview } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { DateTime } from '../ui/format.js';
import { LinkedRow } from '../ui/linked-row.js';
import { Badge, Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';

const DAYS = 90;

export function ForensicsPage() {
  const agents = useKnownOverview()?.agents ?? [];
  const open = agents.flatMap((agent) => agent.uncertainDeliveries.map((deliveryId) => ({ deliveryId, agent })));
  const openIds = open.map(({ deliveryId }) => deliveryId);
  const statistics = useFetched('/api/statistics', { query: { days: DAYS } }, openIds.join());
  return (
    <Page title="Forensics" lead="Answers and lines that Belay sent without being sure that they reached the agent.">
      {open.length > 0 && (
        <Section title="Still uncertain">
          <ul className="panel list">
            {open.map(({ deliveryId: id, agent }) => (
              <LinkedRow
                key={id}
                id={id}
                href={hrefs.delivery(id)}
                badge={agent.frozen && <Badge tone="bad">frozen</Badge>}
              >
                To {agent.name}, in run {agent.runId}
              </LinkedRow>
            ))}
          </ul>
        </Section>
      )}
      <Loaded from={statistics}>
        {({ uncertain, complete }) => {
          const earlier = uncertain.filter(({ deliveryId }) => !openIds.includes(deliveryId));
          return (
            <>
              {!complete && <Note tone="warn">There were too many runs to read them all, so some may be missing.</Note>}
              {earlier.length + open.length === 0 && (
                <Empty icon="shield" title="No uncertain write">
                  None was found in the last {DAYS} days.
                </Empty>
              )}
              {earlier.length > 0 && (
                <Section title={`In the last ${DAYS} days`}>
                  <ul className="panel list">
                    {earlier.map(({ deliveryId, at }) => (
                      <LinkedRow key={deliveryId} id={deliveryId} href={hrefs.delivery(deliveryId)}>
                        <DateTime at={at} />
                      </LinkedRow>
                    ))}
                  </ul>
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
