import { gaugesOf } from '#domain/projections/metric-samples';
import type { Feed } from '../feed/feed.js';
import type { Metrics } from './metrics.js';
import type { Projector } from '../queries/projector.js';

/** The metrics as Prometheus text, with the gauges read from the journal at that moment. */
export class MetricsExporter {
  constructor(
    private readonly projector: Projector,
    private readonly feed: Feed,
    private readonly metrics: Metrics,
  ) {}

  async text(): Promise<string> {
    const live = await this.projector.liveRuns();
    const fed = new Map(this.feed.live.map(({ id, seq }) => [id, seq]));
    const behind = live.reduce((sum, { id, seq }) => sum + Math.max(0, seq - (fed.get(id) ?? 0)), 0);
    return this.metrics.text({ ...gaugesOf(live, this.projector.outages), projector_lag_events: behind });
  }
}
