import { isAtLeast, type Webhook } from '#domain/webhooks/webhook';
import type { Config } from './config.js';

const ANSWER_WITHIN_MS = 10 * 60_000;

export interface ScrapeAddress {
  /** Undefined for every interface. */
  readonly host: string | undefined;
  readonly port: number;
  readonly path: string;
}

export interface OtlpSettings {
  readonly metricsUrl: string;
  /** Undefined if traces are off. */
  readonly tracesUrl: string | undefined;
  /** Whether spans hold commands, paths and questions. A config that was written for metrics does not mean that. */
  readonly sendsSubjects: boolean;
  readonly headers: Record<string, string>;
  readonly intervalMs: number;
  readonly timeoutMs: number;
  readonly serviceName: string;
  readonly environment: string;
}

/** A server's webhooks and metrics, with the config's defaults filled in. */
export interface Outputs {
  readonly webhooks: readonly Webhook[];
  /** Where people reach the web app, if the config says. */
  readonly publicUrl?: string | undefined;
  readonly scrapeAddress?: ScrapeAddress | undefined;
  readonly otlp?: OtlpSettings | undefined;
}

export function outputsOf(config: Config): Outputs {
  return {
    webhooks: webhooksOf(config),
    publicUrl: config.gateway.url,
    scrapeAddress: scrapeAddressOf(config),
    otlp: otlpOf(config),
  };
}

function webhooksOf({ notifications = {} }: Config): Webhook[] {
  const { enabled = true, min_severity: overall = 'info', webhooks = [] } = notifications;
  return (enabled ? webhooks : []).map(({ name = '', min_severity = 'warning', ...given }, at) => ({
    name: name || `webhook ${at + 1}`,
    url: given.url ?? '',
    format: given.format ?? 'generic',
    minSeverity: isAtLeast(min_severity, overall) ? min_severity : overall,
    timeoutMs: given.timeout ?? 5000,
    headers: given.headers ?? {},
    secret: given.secret,
    also: given.also ?? [],
    answerWithinMs: given.answers ? (given.answer_within ?? ANSWER_WITHIN_MS) : undefined,
  }));
}

/** Where metrics are served with no token, if anywhere. It is on loopback unless the config names another address. */
function scrapeAddressOf({ telemetry = {} }: Config): ScrapeAddress | undefined {
  const { enabled = true, address, path } = telemetry.prometheus ?? {};
  if (!telemetry.enabled || !enabled) return undefined;
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address || '127.0.0.1:9090') ?? [];
  return { host: host || undefined, port: Number(port), path: path || '/metrics' };
}

function otlpOf({ telemetry = {} }: Config): OtlpSettings | undefined {
  const { enabled, service_name = 'belay', environment = 'production', otlp = {} } = telemetry;
  if (!enabled || !otlp.enabled) return undefined;
  const metrics = new URL(otlp.endpoint ?? 'http://localhost:4318');
  if (metrics.pathname === '/') metrics.pathname = '/v1/metrics';
  const traces = new URL(metrics);
  traces.pathname = `${/^(.*)\/v1\/metrics\/?$/.exec(metrics.pathname)?.[1] ?? ''}/v1/traces`;
  return {
    metricsUrl: metrics.href,
    tracesUrl: otlp.traces === false ? undefined : (otlp.traces_endpoint ?? traces.href),
    sendsSubjects: otlp.subjects ?? false,
    headers: otlp.headers ?? {},
    intervalMs: otlp.export_interval ?? 15_000,
    timeoutMs: otlp.timeout ?? 5000,
    serviceName: service_name,
    environment,
  };
}
