import { gaugesOf } from '#domain/projections/metric-samples';
import type { Feed } from '../feed/feed.js';
import type { Metrics, MetricSeries } from './metrics.js';
import type { Projector } from '../queries/projector.js';

/** The metrics, with the gauges read from the journal at that moment. */
export class MetricsExporter {
  constructor(
    private readonly projector: Projector,
    private readonly feed: Feed,
    private readonly metrics: Metrics,
  ) {}

  async text(): Promise<string> {
    return (await this.registry()).metrics();
  }

  async series(): Promise<readonly MetricSeries[]> {
    return (await this.registry()).getMetricsAsJSON();
  }

  private async registry() {
    const live = await this.projector.liveRuns();
    const fed = new Map(this.feed.live.map(({ id, seq }) => [id, seq]));
    const behind = live.reduce((sum, { id, seq }) => sum + Math.max(0, seq - (fed.get(id) ?? 0)), 0);
    return this.metrics.registryWith({ ...gaugesOf(live, this.projector.outages), projector_lag_events: behind });
  }
}
