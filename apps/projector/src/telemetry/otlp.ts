import { randomUUID } from 'node:crypto';
import type { HrTime } from '@opentelemetry/api';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, type MetricProducer, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor } from '@opentelemetry/sdk-trace';
import type { OtlpSettings } from '#config/outputs';
import type { Run } from '#domain/run/model/state';
import { describeError, errorCode } from '#platform/errors';
import type { Log } from '#platform/log';
import { logFailure, withDeadline } from '#platform/retry';
import { VERSION } from '#platform/version';
import type { MetricSeries } from '../metrics/metrics.js';
import { metricData } from './metric-data.js';
import { RunTracer } from './run-tracer.js';

/** A job waits for the last export before it exits, and a collector that is away must not hold it for long. */
const LAST_EXPORT_MS = 2000;
const SPAN_DELAY_MS = 5000;
const QUEUED_SPANS_MAX = 20_000;

export interface OtlpPorts {
  readonly log: Log;
  readonly isOurs: (run: Run) => boolean;
  /** False once another projector may have taken over. */
  readonly maySend: () => boolean;
  readonly series: () => Promise<readonly MetricSeries[]>;
}

/** Pushes the metrics, and a trace of each run, to a collector. */
export function startOtlp(settings: OtlpSettings, ports: OtlpPorts) {
  const { metricsUrl, tracesUrl, headers, intervalMs, timeoutMs: timeoutMillis } = settings;
  const resource = defaultResource().merge(
    resourceFromAttributes({
      'service.name': settings.serviceName,
      'service.version': VERSION,
      // Each process counts from zero, so their series must be told apart.
      'service.instance.id': randomUUID(),
      'deployment.environment.name': settings.environment,
    }),
  );
  const startTime = now();
  const producer: MetricProducer = {
    async collect() {
      const period = { startTime, endTime: now() };
      const metrics = (await ports.series()).flatMap((each) =>
        each.values.length > 0 ? metricData(each, period) : [],
      );
      const scopeMetrics = [{ scope: { name: 'belay', version: VERSION }, metrics }];
      return { resourceMetrics: { resource, scopeMetrics }, errors: [] };
    },
  };
  const reader = new PeriodicExportingMetricReader({
    exporter: watched(new OTLPMetricExporter({ url: metricsUrl, headers, timeoutMillis }), 'metrics', ports),
    exportIntervalMillis: intervalMs,
    metricProducers: [producer],
  });
  const meters = new MeterProvider({ resource, readers: [reader] });
  const batches = (url: string) =>
    new BatchSpanProcessor({
      exporter: watched(new OTLPTraceExporter({ url, headers, timeoutMillis }), 'traces', ports),
      scheduledDelayMillis: Math.min(intervalMs, SPAN_DELAY_MS),
      maxQueueSize: QUEUED_SPANS_MAX,
    });
  const tracer =
    tracesUrl === undefined
      ? undefined
      : new RunTracer(resource, batches(tracesUrl), ports.isOurs, settings.sendsSubjects);
  return {
    tracer,
    async stop(): Promise<void> {
      const sent = Promise.allSettled([meters.shutdown(), tracer?.provider.shutdown()]);
      await withDeadline(sent, LAST_EXPORT_MS).catch(logFailure(ports.log, 'Sending the last telemetry', 'warn'));
    },
  };
}

function now(): HrTime {
  const ms = Date.now();
  return [Math.floor(ms / 1000), (ms % 1000) * 1e6];
}

/** Makes an exporter send only for the leader, and log when it begins to fail, which the SDK keeps to itself. */
function watched<Exporter extends { export(items: never, done: (result: ExportResult) => void): void }>(
  exporter: Exporter,
  what: string,
  { log, maySend }: OtlpPorts,
): Exporter {
  const send = exporter.export.bind(exporter);
  let isFailing = false;
  exporter.export = (items, done) => {
    if (!maySend()) return done({ code: ExportResultCode.SUCCESS });
    send(items, (result) => {
      const { error } = result;
      if (error && !isFailing)
        log.warn(`The OTLP collector did not take the ${what}. Check telemetry.otlp in the config`, {
          error: describeError(error) || String(errorCode(error)),
        });
      if (!error && isFailing) log.info(`The OTLP collector takes the ${what} again`);
      isFailing = error !== undefined;
      done(result);
    });
  };
  return exporter;
}
