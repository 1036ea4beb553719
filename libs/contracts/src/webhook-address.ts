import { hash } from 'node:crypto';
import type { Webhook } from '#domain/webhooks/webhook';

/** Stands for a webhook's URL, which is a credential, where services store or compare it. */
export const addressOf = ({ url }: Webhook): string => hash('sha256', url);
