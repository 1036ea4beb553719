import { type HrTime, ValueType } from '@opentelemetry/api';
import { AggregationTemporality, DataPointType, type MetricData } from '@opentelemetry/sdk-metrics';
import type { MetricSeries } from '../metrics/metrics.js';

interface Period {
  readonly startTime: HrTime;
  readonly endTime: HrTime;
}

/** One of the Prometheus metrics, under the same name, as the SDK takes it. */
export function metricData({ name, help, type, values }: MetricSeries, period: Period): MetricData {
  const unit = name.endsWith('_seconds') ? 's' : '';
  const common = {
    descriptor: { name, description: help, unit, valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
  };
  if (type === 'histogram') {
    const dataPoints = histogramsIn(values).map((point) => ({ ...period, ...point }));
    return { ...common, dataPointType: DataPointType.HISTOGRAM, dataPoints };
  }
  const dataPoints = values.map(({ labels, value }) => ({ ...period, attributes: labels, value }));
  return type === 'counter'
    ? { ...common, dataPointType: DataPointType.SUM, isMonotonic: true, dataPoints }
    : { ...common, dataPointType: DataPointType.GAUGE, dataPoints };
}

/** Prometheus lists a series as its buckets, each of which includes those before it, and then its sum and its count. */
function histogramsIn(values: MetricSeries['values']) {
  const histograms = [];
  let [boundaries, counts, count] = [[] as number[], [] as number[], 0];
  for (const { metricName, labels, value } of values) {
    if (metricName?.endsWith('_bucket')) {
      if (typeof labels.le === 'number') boundaries.push(labels.le);
      counts.push(value - count);
      count = value;
    } else if (metricName?.endsWith('_sum')) {
      histograms.push({ attributes: labels, value: { buckets: { boundaries, counts }, sum: value, count } });
      [boundaries, counts, count] = [[], [], 0];
    }
  }
  return histograms;
}
