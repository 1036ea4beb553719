import {
  asWritten,
  ESCAPE_SEQUENCE,
  withMovesAsSpaces,
  withoutEscapes,
  withoutInvisible,
  withRowsJoined,
} from './readings.js';
import type { Redactor } from './redactor.js';
import { shapesIn } from './shapes.js';
import { MARK, masked, merged, type Span } from './spans.js';

/** Room for a private key. Output that stays undecided for longer is let go, redacted as far as it is known. */
export const HELD_MAX = 32_768;
/** How far back a label, such as the name of a header, still counts. */
const CONTEXT = 640;
/** A word that is longer than this and still has no shape is not going to get one. */
const WORD_MAX = 1_024;
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|[ -/]{0,4})$/;

/**
 * Redacts terminal output as it arrives, however it is cut into chunks. It holds back the end of the output while
 * that may still turn into a secret, and keeps every escape sequence and line break, so that the result still plays.
 */
export class TerminalRedactor {
  #context = '';
  #held = '';
  #scanAt = 0;

  /** A function, since an agent's secrets grow while it runs. */
  constructor(private readonly redactor: () => Redactor) {}

  /** The output that is now safe, which may be none yet. */
  push(chunk: string): string {
    this.#held += chunk;
    return this.#held.length < this.#scanAt ? '' : this.release(false);
  }

  /** Whatever is still held, once no more output can come. */
  end(): string {
    return this.release(true);
  }

  private release(all: boolean): string {
    const text = this.#context + this.#held;
    const from = this.#context.length;
    const { spans, undecidedAt } = this.scan(text.slice(0, all ? undefined : text.length - unfinishedEscape(text)));
    let upTo = all || text.length - undecidedAt > HELD_MAX ? text.length : Math.max(from, undecidedAt);
    upTo = Math.max(from, spans.find(({ start, end }) => start < upTo && upTo < end)?.start ?? upTo);

    const ready = spans.filter(({ start, end }) => end > from && start < upTo);
    const inOutput = ready.map(({ start, end }) => ({ start: Math.max(0, start - from), end: end - from }));
    this.#context = text.slice(Math.max(0, upTo - CONTEXT), upTo);
    this.#held = text.slice(upTo);
    // A long hold is looked at again only once it has grown by a share, which keeps the total work linear.
    this.#scanAt = this.#held.length > WORD_MAX ? this.#held.length * 1.25 : 0;
    return masked(text.slice(from, upTo), inOutput, (hidden) => MARK + layoutIn(hidden));
  }

  private scan(text: string): { spans: Span[]; undecidedAt: number } {
    const spaced = withoutInvisible(withoutEscapes(withMovesAsSpaces(asWritten(text))));
    const plain = withoutInvisible(withoutEscapes(asWritten(text)));
    const { known, shaped, unfinishedAt } = this.redactor().find(text, [spaced, withRowsJoined(plain)]);
    const spans = merged([...known, ...shaped, ...shapesIn(spaced.text).map(spaced.source)]);

    const tail = spaced.text.slice(-WORD_MAX);
    const wordLength = tail.length - 1 - Math.max(...[' ', '\t', '\r', '\n'].map((space) => tail.lastIndexOf(space)));
    const end = spaced.text.length;
    const wordAt = wordLength > 0 ? spaced.source({ start: end - wordLength, end }).start : text.length;
    // A key goes on after a line break, and a phrase after a space.
    const last = spans.findLast(({ start }) => start < wordAt);
    const mayGrow =
      last &&
      (/^-----BEGIN(?![^]*-----END)/.test(text.slice(last.start, last.end)) ? /^\s*(?:\S+\s*){0,5}$/ : /^[ \t]*$/).test(
        text.slice(last.end, wordAt).replace(ESCAPE_SEQUENCE, ''),
      );
    return { spans, undecidedAt: outsideEscapes(text, Math.min(unfinishedAt, wordAt, mayGrow ? last.start : wordAt)) };
  }
}

function unfinishedEscape(text: string): number {
  const opened = Math.max(...[']', 'P', 'X', '^', '_'].map((kind) => text.lastIndexOf(`\x1b${kind}`)));
  if (opened >= 0 && /^[^\x07\x1b]*\x1b?$/.test(text.slice(opened + 2))) return text.length - opened;
  return UNFINISHED_ESCAPE.exec(text.slice(-80))?.[0].length ?? 0;
}

/** The start of the escape sequence that this position falls in, if it does. */
function outsideEscapes(text: string, at: number): number {
  const start = text.lastIndexOf('\x1b', at);
  const [sequence] = start < 0 ? [] : text.slice(start).matchAll(ESCAPE_SEQUENCE);
  return sequence?.index === 0 && at < start + sequence[0].length ? start : at;
}

/** The cursor movements, colours and line breaks inside a secret. A control string could itself hold text. */
const layoutIn = (hidden: string): string => hidden.match(/\x1b\[[0-?]*[ -/]*[@-~]|[\r\n]/g)?.join('') ?? '';
