import { connection } from '../server/live.js';
import { Empty } from '../page/page.js';
import { useStore } from '../ui/store.js';

/** Stands in for what is live while there is no overview, so that an outage never looks like a quiet day. */
export function NotKnown() {
  if (useStore(connection) === 'connecting') return <p className="loading">Connecting…</p>;
  return (
    <Empty icon="warning" title="Not known right now">
      Belay shows nothing that may be out of date. This page comes back by itself.
    </Empty>
  );
}
