import { until } from './belay.js';
import { Receiver } from './receiver.js';

const valueOf = ({ stringValue, boolValue, intValue, doubleValue }) =>
  stringValue ?? boolValue ?? Number(intValue ?? doubleValue);
const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, valueOf(value)]));

/** Takes OTLP over HTTP, in its JSON encoding, on loopback. */
export class Collector extends Receiver {
  /** The `telemetry` of a config that sends here. */
  telemetry(otlp = {}) {
    return {
      enabled: true,
      prometheus: { enabled: false },
      otlp: { enabled: true, endpoint: this.url('/v1/metrics'), ...otlp },
    };
  }

  spans(runId) {
    return this.to('/v1/traces')
      .flatMap(({ json }) => json.resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans.flatMap(({ spans }) => spans.map((span) => ({ ...span, resource }))),
      )
      .map((span) => ({ ...span, attributes: attributesOf(span), resource: attributesOf(span.resource) }))
      .filter(({ attributes }) => attributes['belay.run.id'] === runId);
  }

  /** Waits for the run's own span, which comes last. */
  async trace(runId) {
    await until(`the trace of ${runId}`, () => this.spans(runId).some(({ parentSpanId }) => !parentSpanId));
    return this.spans(runId);
  }

  /** The latest export of a metric, with its points. */
  metric(name) {
    const [{ scopeMetrics }] = this.to('/v1/metrics').at(-1).json.resourceMetrics;
    const { sum, gauge, histogram } = scopeMetrics.flatMap(({ metrics }) => metrics).find((each) => each.name === name);
    const { dataPoints, ...rest } = sum ?? gauge ?? histogram;
    return { ...rest, points: dataPoints.map((point) => ({ ...point, attributes: attributesOf(point) })) };
  }
}
