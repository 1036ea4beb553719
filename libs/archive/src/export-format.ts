import type { StoredEvent } from '#journal';

/**
 * An export is JSON Lines: a header, the events, the ledger's entries, the patches, the recordings in pieces, and an end line.
 * Each kind of line is known by its first key, so that a reader can skip lines without parsing them.
 */
export const FORMAT = 'belay-export';
export const FORMAT_VERSION = 2;

export interface Header {
  readonly format: typeof FORMAT;
  readonly version: number;
  readonly runId: string;
  readonly exportedAt: string;
}

/** A compressed recording goes as its bytes, each piece with its offset. A plain one, from Belay 0.1.0, goes as text. */
export type RecordingLine = { readonly recording: string } & (
  { readonly from: number; readonly base64: string } | { readonly text: string } | { readonly expired: true }
);

export interface PatchLine {
  readonly patch: string;
  readonly text: string;
}

export interface EndLine {
  /** `cut` is set if the run's store showed that its last events are missing. */
  readonly end: { readonly events: number; readonly cut?: true };
}

export const LINE_PREFIXES = {
  header: '{"format":',
  ledger: '{"ledger":',
  patch: '{"patch":',
  recording: '{"recording":',
  end: '{"end":',
};

const HASH_MEMBER = ',"hash":"';
const HASH_MEMBER_CHARS = 75;

/** The stored bytes with the hash as one more member, which is the event as `belay events --json` prints it. */
export function eventLine({ body, hash }: StoredEvent): string {
  return `${body.slice(0, -1)},"hash":"${hash}"}`;
}

/** A malformed line gives an event with an empty hash, which the check of the chain then rejects. */
export function storedEventIn(line: string, expectedSeq: number): StoredEvent {
  const member = line.slice(-HASH_MEMBER_CHARS);
  const hash = member.startsWith(HASH_MEMBER) && member.endsWith('"}') ? member.slice(HASH_MEMBER.length, -2) : '';
  const seq = Number(/^\{"runId":"[^"]*","seq":(\d+),/.exec(line)?.[1] ?? expectedSeq);
  return { seq, body: `${line.slice(0, -HASH_MEMBER_CHARS)}}`, hash };
}
