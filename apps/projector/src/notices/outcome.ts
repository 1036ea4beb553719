/** How a notice ended for one webhook. `unknown` was sent and got no answer, and `dropped` was never tried. */
export const WEBHOOK_OUTCOMES = ['sent', 'failed', 'unknown', 'dropped'] as const;
export type WebhookOutcome = (typeof WEBHOOK_OUTCOMES)[number];
