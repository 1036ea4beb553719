import type { ReactNode } from 'react';
import type { Statistics } from '#domain/projections/views/statistics';
import { paths } from '../ui/routes.js';
import { useKnownOverview } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { Badge, Note } from '../ui/note.js';
import { Empty, Loaded, Page } from '../page/page.js';
import { Moment } from '../ui/format.js';

const DAYS = 90;

export function ForensicsPage() {
  const agents = useKnownOverview()?.agents ?? [];
  const open = agents.flatMap((agent) => agent.uncertainDeliveries.map((deliveryId) => ({ deliveryId, agent })));
  const openIds = open.map(({ deliveryId }) => deliveryId);
  const statistics = useFetched<Statistics>(`/statistics?days=${DAYS}`, openIds.join());
  return (
    <Page title="Forensics" lead="Writes of which Belay could not say at once whether they reached their agent.">
      {open.length > 0 && (
        <section className="stack tight">
          <h2>Still uncertain</h2>
          <ul className="panel list">
            {open.map(({ deliveryId, agent }) => (
              <Row key={deliveryId} deliveryId={deliveryId} detail={`To ${agent.name}, in run ${agent.runId}`}>
                {agent.frozen && <Badge tone="bad">frozen</Badge>}
              </Row>
            ))}
          </ul>
        </section>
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
                <section className="stack tight">
                  <h2>In the last {DAYS} days</h2>
                  <ul className="panel list">
                    {earlier.map(({ deliveryId, at }) => (
                      <Row key={deliveryId} deliveryId={deliveryId} detail={<Moment at={at} />} />
                    ))}
                  </ul>
                </section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Row({ deliveryId, detail, children }: { deliveryId: string; detail: ReactNode; children?: ReactNode }) {
  return (
    <li className="linked-row">
      <div className="grow">
        <a className="mono" href={`#${paths.delivery(deliveryId)}`}>
          {deliveryId}
        </a>
        <p className="muted small">{detail}</p>
      </div>
      {children}
    </li>
  );
}
