export const WEBHOOK_FORMATS = ['generic', 'slack', 'discord', 'ntfy'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

/** From the least to the most urgent. */
export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Only its name may be logged or shown, since its URL and headers are credentials. */
export interface Webhook {
  readonly name: string;
  readonly url: string;
  readonly format: WebhookFormat;
  readonly minSeverity: Severity;
  readonly timeoutMs: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly secret: string | undefined;
}

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(least);
}
