import { isAtLeast, type Webhook } from '#domain/webhooks/webhook';
import type { Config } from './config.js';

const ANSWER_WITHIN_MS = 10 * 60_000;

export interface ScrapeAddress {
  /** Undefined for every interface. */
  readonly host: string | undefined;
  readonly port: number;
  readonly path: string;
}

/** A server's webhooks and metrics, with the config's defaults filled in. */
export interface Outputs {
  readonly webhooks: readonly Webhook[];
  /** Where people reach the web app, if the config says. */
  readonly publicUrl?: string | undefined;
  readonly scrapeAddress?: ScrapeAddress | undefined;
}

export function outputsOf(config: Config): Outputs {
  return { webhooks: webhooksOf(config), publicUrl: config.gateway.url, scrapeAddress: scrapeAddressOf(config) };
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
