import { isAtLeast, type Webhook } from '#domain/webhooks/webhook';
import type { Config } from './config.js';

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
  return (enabled ? webhooks : []).map(
    ({ name, url = '', format = 'generic', min_severity = 'warning', timeout = 5000, headers = {}, secret }, at) => ({
      name: name || `webhook ${at + 1}`,
      url,
      format,
      minSeverity: isAtLeast(min_severity, overall) ? min_severity : overall,
      timeoutMs: timeout,
      headers,
      secret,
    }),
  );
}

/** Where metrics are served with no token, if anywhere. It is on loopback unless the config names another address. */
function scrapeAddressOf({ telemetry = {} }: Config): ScrapeAddress | undefined {
  const { enabled = true, address, path } = telemetry.prometheus ?? {};
  if (!telemetry.enabled || !enabled) return undefined;
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address || '127.0.0.1:9090') ?? [];
  return { host: host || undefined, port: Number(port), path: path || '/metrics' };
}
