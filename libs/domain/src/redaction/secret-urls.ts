import type { Span } from './spans.js';
import { looksGenerated } from './value-forms.js';
import { allIn } from './values.js';

const URL_WITH_PATH = /\b(?:https?|wss?):\/\/([^\s/?#'"`<>\\]{1,256})([/?](?:[^\s'"`<>()[\]{}|;#\\]|\\\/){12,2048})/g;
/** One segment of a path, or one name or value of a query. */
const PART = /[\w%+~-]{12,}/g;

/** Words that say, in a URL or in the name before it, that whoever has the URL can use it. */
const GRANTS_ACCESS =
  /hooks?(?![a-z])|(?<![a-z])(?:secrets?|tokens?|keys?|private|invite|invitation|reset|magic|unsubscribe|trigger|ping|heartbeat|notify|alerts?|callback|share|signed|verify|confirm|incoming|ingest|dsn|rpc|bot\d+)(?![a-z])/i;
/** What comes before a public identifier of some content. */
const NAMES_CONTENT =
  /(?:\/(?:commits?|blob|tree|raw|compare|pull|archive|ipfs|objects|assets|badge|d)\/|sha\d*[-:=/]|(?:integrity|hash|checksum|digest|rev|ref|commit|etag|cursor|page|list|\bid|utm_\w+)=)$/i;
/** A hash or a UUID, with or without a prefix, or a page's title or date before its number. */
const HASH_OR_TITLE =
  /[\da-f]{12}|^(?:0x[\da-fA-F]+|[\dA-F-]+)$|(?:^|[-_+])[A-Z]?[a-z]{3,}[-_+][A-Z]?[a-z]{2,}[-_+]|^[a-z]{6,}-|-(?:19|20)\d{6}$|^(?:[^-_]{0,7}[-_])+[^-_]{0,7}$/;

/**
 * The parts of URLs that are themselves the credential, as a webhook's is. Hashes and UUIDs mostly name public things,
 * so they are taken only where a word says otherwise. Any other long random part is taken wherever it stands.
 */
export function secretsInUrls(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: url, 2: path = '', index } of allIn(text, URL_WITH_PATH)) {
    const pathAt = url.length - path.length;
    for (const { 0: part, index: at } of allIn(path, PART)) {
      const start = index + pathAt + at;
      if (!/\d|[A-Z]|[a-z]{16}/.test(part)) continue;
      const name = /[\w.-]{1,64}["']? ?[:= ] ?["']?$/.exec(text.slice(Math.max(0, index - 70), index))?.[0] ?? '';
      const lead = url.slice(Math.max(0, pathAt + at - 256), pathAt + at);
      if (isCredential(part, name, lead, path.slice(at + part.length))) spans.push({ start, end: start + part.length });
    }
  }
  return spans;
}

function isCredential(part: string, name: string, lead: string, rest: string): boolean {
  const isFile = /^\.[a-z]/i.test(rest) && !/^\.(?:ics|json|xml|rss)\b/.test(rest);
  const isInRepository = /\/(?:blob|tree|raw|commits?|compare)\//.test(lead);
  if (isFile || isInRepository || NAMES_CONTENT.test(lead) || /%[\da-f]{2}.*%[\da-f]{2}/i.test(part)) return false;
  if (GRANTS_ACCESS.test(name.replace(/([a-z])([A-Z])/g, '$1 $2')) || GRANTS_ACCESS.test(lead)) {
    return looksGenerated(part) || (/^[A-Za-z\d]{20,}$/.test(part) && /\d|^[a-z]+$|^[A-Z]+$/.test(part));
  }
  return !HASH_OR_TITLE.test(part) && part.length <= 128 && looksGenerated(part, 20);
}
