import { parseJson } from '../json.js';
import { isCommonValue } from '../redaction/value-forms.js';
import type { Attempt } from './attempt.js';
import { discordRetryAfter } from './discord.js';
import type { Webhook } from './webhook.js';

/** Words alone, so that neither an address nor most keys can pass. */
const PLAIN_WORDS = /^[A-Za-z][A-Za-z _,.:'-]{0,159}$/;

export interface Reply {
  readonly status: number;
  readonly retryAfter: string | undefined;
  /** The start of the body. */
  readonly body: string;
}

export function attemptAnswered(webhook: Webhook, { status, retryAfter, body }: Reply): Attempt {
  return {
    result: 'answered',
    status,
    retryAfter: webhook.format === 'discord' ? discordRetryAfter(webhook.url, retryAfter) : retryAfter,
    reason: reasonIn(body, webhook),
  };
}

/** Slack gives its reason as the whole body, Discord as `message` and ntfy as `error`, both with a numeric `code`. */
function reasonIn(body: string, webhook: Webhook): string | undefined {
  const { message, error, code } = Object(parseJson(body)) as Record<string, unknown>;
  const words = [message, error, body.trim()].find((each) => typeof each === 'string');
  const isSafe = words !== undefined && PLAIN_WORDS.test(words) && !quotesRequest(words, webhook);
  return [...(isSafe ? [words] : []), ...(typeof code === 'number' ? [`code ${code}`] : [])].join(', ') || undefined;
}

/** A receiver may quote the address or a header, whole or in part, and those are credentials. */
function quotesRequest(words: string, { url, headers, secret = '' }: Webhook): boolean {
  const { username, password, pathname, search } = new URL(url);
  const sent = [username, password, pathname, search, secret, ...Object.values(headers)].join(' ').toLowerCase();
  const said = words.toLowerCase();
  const wholeParts = sent.split(/[^\w-]+/).filter((part) => part.length > 3 && !isCommonValue(part));
  const rareWords = said.split(/[^a-z]+/).filter((word) => word.length > 3 && !isCommonValue(word));
  return wholeParts.some((part) => said.includes(part)) || rareWords.some((word) => sent.includes(word));
}
