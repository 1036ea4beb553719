export const WEBHOOK_FORMATS = ['generic', 'slack', 'discord', 'ntfy'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

/** From the least to the most urgent. */
export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The notices that a webhook gets only if it asks for them. */
export const OPTIONAL_KINDS = ['denied', 'run_ended'] as const;
export type OptionalKind = (typeof OPTIONAL_KINDS)[number];

/** Only its name may be logged or shown, since its URL and headers are credentials. */
export interface Webhook {
  readonly name: string;
  readonly url: string;
  readonly format: WebhookFormat;
  readonly minSeverity: Severity;
  readonly timeoutMs: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly secret: string | undefined;
  readonly also: readonly OptionalKind[];
  /** How long its notice of a prompt can answer that prompt. Undefined if it cannot. */
  readonly answerWithinMs: number | undefined;
}

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(least);
}

/** A kind that was asked for by name is sent whatever its severity. */
export function wants(
  { also, minSeverity }: Webhook,
  { kind, severity }: { readonly kind: string; readonly severity: Severity },
): boolean {
  const optional = OPTIONAL_KINDS.find((each) => each === kind);
  return optional ? also.includes(optional) : isAtLeast(severity, minSeverity);
}
