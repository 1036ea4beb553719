import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Clock } from '#domain/clock';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { COUNTERS, type gaugesOf, type Labels, metricSamples } from '#domain/projections/metric-samples';
import { WEBHOOK_OUTCOMES, type WebhookOutcome } from '#domain/webhooks/attempt';
import { OUTCOMES } from '#domain/run/model/finding';
import type { FeedListener } from '../feed/feed.js';

/** Agents, rules and models are named by users. Past this many series of a metric, a new name is counted as `OTHER`. */
const SERIES_MAX = 200;
/** Lower, since each series of a histogram has a line for every bucket. */
const HISTOGRAM_SERIES_MAX = 50;
const OTHER = '(other)';

const DECISION_SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const JOURNAL_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

type Gauges = ReturnType<typeof gaugesOf> & { readonly projector_lag_events: number };

const GAUGES: Readonly<Record<keyof Gauges, string>> = {
  sessions_active: 'Agents whose process is starting, running or stopping.',
  sessions_frozen: 'Agents that take no answer, after an uncertain delivery or while their journal has failed.',
  events_pending: 'Prompts that wait on a person.',
  journals_failed: 'Live runs whose journal cannot be written.',
  projector_lag_events: 'Events of live runs that the projector has not yet processed.',
};

/** A metric as the registry gives it in JSON, whose own types lack a histogram's `metricName`. */
export interface MetricSeries {
  readonly name: string;
  readonly help: string;
  readonly type: unknown;
  readonly values: readonly { metricName?: string; labels: Partial<Record<string, string | number>>; value: number }[];
}

/** Prometheus metrics. Counters begin at zero, and count the events that the feed brings from then on. */
export class Metrics implements FeedListener {
  private readonly registry = new Registry();
  private readonly gauges = Object.entries(GAUGES).map(
    ([name, help]) => [name as keyof Gauges, new Gauge(this.named(name, help))] as const,
  );
  private readonly counters = new Map(
    Object.entries(COUNTERS).map(([name, [help, ...labelNames]]) => [name, this.counter(name, help, ...labelNames)]),
  );
  private readonly webhooks = this.counter('webhook_notices', 'Notices for webhooks, by their outcome.', 'outcome');
  private readonly decisionTime = new Histogram({
    ...this.named('decision_duration_seconds', "From a prompt's detection to a decision about it."),
    labelNames: ['adapter', 'agent_id', 'decision_by'],
    buckets: DECISION_SECONDS,
  });
  private readonly decisionSeries = seriesWithin(HISTOGRAM_SERIES_MAX);
  private readonly appendTime = new Histogram({
    ...this.named('journal_append_duration_seconds', 'How long a commit took to become durable.'),
    buckets: JOURNAL_SECONDS,
  });
  private readonly lag = new Histogram({
    ...this.named('projector_lag_seconds', "From an event's time until the projector processed it."),
    buckets: JOURNAL_SECONDS,
  });

  constructor(
    private readonly clock: Clock,
    private readonly isOurs: (run: Run) => boolean,
  ) {
    // Prometheus sees no increase in a series that first appears at 1, and these are the ones to alert on.
    for (const outcome of OUTCOMES) this.counters.get('deliveries')?.({ outcome }, 0);
    for (const outcome of WEBHOOK_OUTCOMES) this.webhooks({ outcome }, 0);
  }

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    if (!this.isOurs(after)) return;
    this.lag.observe(Math.max(0, this.clock.now() - Date.parse(event.at)) / 1000);
    for (const sample of metricSamples.handle(event, before)) {
      if ('counts' in sample) this.counters.get(sample.counts)?.(sample.labels, sample.by);
      else this.decisionTime.observe(this.decisionSeries(sample.labels), sample.decidedAfterMs / 1000);
    }
  }

  appendTook(ms: number): void {
    this.appendTime.observe(ms / 1000);
  }

  webhookEnded(outcome: WebhookOutcome): void {
    this.webhooks({ outcome });
  }

  /** The registry, with these values in its gauges. */
  registryWith(values: Gauges): Registry {
    for (const [name, gauge] of this.gauges) gauge.set(values[name]);
    return this.registry;
  }

  private counter(name: string, help: string, ...labelNames: string[]): (labels: Labels, by?: number) => void {
    const counter = new Counter({ ...this.named(`${name}_total`, help), labelNames });
    const series = seriesWithin(SERIES_MAX);
    return (labels, by = 1) => counter.inc(series(labels), by);
  }

  private named(name: string, help: string) {
    return { name: `belay_${name}`, help, registers: [this.registry] };
  }
}

function seriesWithin(max: number): (labels: Labels) => Labels {
  const known = new Set<string>();
  return (labels) => {
    const key = JSON.stringify(labels);
    if (known.size < max) known.add(key);
    if (known.has(key)) return labels;
    const named = ['agent_id', 'rule', 'model'].filter((name) => name in labels);
    return { ...labels, ...Object.fromEntries(named.map((name) => [name, OTHER])) };
  };
}
