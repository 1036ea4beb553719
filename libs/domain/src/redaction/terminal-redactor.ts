import {
  ESCAPE_SEQUENCE,
  readingsOf,
  withMovesAsSpaces,
  withoutEscapes,
  withoutInvisible,
  withRowsJoined,
  type Reading,
} from './readings.js';
import type { Redactor } from './redactor.js';
import { labelledSecretsIn, tokensIn } from './credential-patterns.js';
import { MARK, masked, merged, type Span } from './spans.js';

/** Room for a private key. Output that stays undecided for longer is released, redacted as far as it is known. */
export const HELD_MAX = 32_768;
/** How far a label and its value may be apart, and so how much of an endless line is kept in view. */
const REACH = 1_024;
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|[ -/]{0,4})$/;

/**
 * Redacts terminal output as it arrives, however it is cut into chunks. It holds back the last line, and whatever
 * else may still turn into a secret. Cursor movements, colours and line breaks are kept, so the result still plays.
 */
export class TerminalRedactor {
  #context: string;
  #held = '';
  #scanAt = 0;

  /** The redactor is fetched for each scan, since an agent gains secrets while it runs. `before` is the output that this goes on from. */
  constructor(
    private readonly redactor: () => Redactor,
    before = '',
  ) {
    this.#context = before.slice(-REACH);
  }

  /** How many characters of what was pushed have not come out yet. */
  get held(): number {
    return this.#held.length;
  }

  /** The output that is now safe, which may be none yet. */
  push(chunk: string): string {
    // Finding the last line's place in a long piece would cost a pass over all of it.
    const lastLineAt = chunk.length > 4 * REACH ? chunk.lastIndexOf('\n') + 1 : 0;
    if (lastLineAt > 0 && lastLineAt < chunk.length)
      return this.push(chunk.slice(0, lastLineAt)) + this.push(chunk.slice(lastLineAt));
    this.#held += chunk;
    const endsLine = this.#held.length < REACH && /[\r\n]/.test(chunk);
    return endsLine || this.#held.length >= Math.max(this.#scanAt, 2 * REACH) ? this.release(/[\r\n]/) : '';
  }

  /** For when the output has gone quiet: lets an unfinished line through, such as a prompt, up to its last word. */
  flush(): string {
    return this.release(/\s/);
  }

  /** Whatever is still held, once the agent has ended or is asking. What follows `Password:` then is not its value. */
  end(): string {
    const rest = this.release(undefined);
    this.#context = '';
    return rest;
  }

  private release(boundary: RegExp | undefined): string {
    const text = this.#context + this.#held;
    const from = this.#context.length;
    const { spans, undecidedAt } = this.scan(text, boundary);
    const wanted = text.length - undecidedAt > HELD_MAX ? text.length : undecidedAt;
    const upTo = Math.max(from, spans.find(({ start, end }) => start < wanted && wanted < end)?.start ?? wanted);

    const ready = spans.filter(({ start, end }) => end > from && start < upTo && upTo > from);
    const inOutput = ready.map(({ start, end }) => ({ start: Math.max(0, start - from), end: end - from }));
    this.#context = text.slice(Math.max(0, upTo - REACH), upTo);
    this.#held = text.slice(upTo);
    // A long hold is looked at again only once it has grown by a share, which keeps the total work linear.
    this.#scanAt = this.#held.length * 1.25;
    return masked(text.slice(from, upTo), inOutput, (hidden) => MARK + layoutIn(hidden));
  }

  private scan(output: string, boundary: RegExp | undefined): { spans: Span[]; undecidedAt: number } {
    const text = boundary ? withoutUnfinishedEscape(output) : output;
    const readings = readingsOf(text);
    const { written, plain } = readings;
    const moved = readings.isOnlyColoured ? written : withMovesAsSpaces(written);
    const spaced = moved === written ? plain : withoutInvisible(withoutEscapes(moved));
    const { certain, guessed, unfinishedAt } = this.redactor().find(readings, [spaced, withRowsJoined(plain)]);
    const onlySpaced = spaced === plain ? [] : [...tokensIn(spaced.text), ...labelledSecretsIn(spaced.text)];
    const spans = merged([...certain, ...guessed, ...onlySpaced.map(spaced.source)]);
    if (!boundary) return { spans, undecidedAt: text.length };

    const tailAt = afterLast(boundary, spaced) ?? text.length;
    const growing = spans.findLast(({ start }) => start < tailAt);
    const growsAt =
      growing && mayGrow(text.slice(growing.start, growing.end), text.slice(growing.end, tailAt))
        ? growing.start
        : tailAt;
    return { spans, undecidedAt: outsideEscapes(text, Math.min(pastHidden(spans, unfinishedAt()), growsAt)) };
  }
}

/** The end of one secret can look like the start of another. It is hidden either way, and stays in the context. */
function pastHidden(spans: readonly Span[], at: number): number {
  return spans.find(({ start, end }) => start < at && at < end && end - at <= REACH)?.end ?? at;
}

/** Where the text after the last boundary starts, or at most `REACH` characters before the end. */
function afterLast(boundary: RegExp, { text, source }: Reading): number | undefined {
  let start = text.length;
  while (start > Math.max(0, text.length - REACH) && !boundary.test(text.charAt(start - 1))) start--;
  return start < text.length ? source({ start, end: text.length }).start : undefined;
}

/** Whether more output could extend a secret: a passphrase after a space, or a private key that lacks its END line. */
function mayGrow(secret: string, after: string): boolean {
  const isOpenKey = secret.startsWith('-----BEGIN') && !secret.includes('-----END');
  const plain = after.replace(ESCAPE_SEQUENCE, '');
  return isOpenKey ? plain.trim().length < 32 : !/[^ \t]/.test(plain);
}

function withoutUnfinishedEscape(text: string): string {
  const opened = text.lastIndexOf('\x1b', text.length - 2);
  if (opened >= 0 && /^\x1b[\]PX^_][^\x07\x1b]*\x1b?$/.test(text.slice(opened))) return text.slice(0, opened);
  return text.slice(0, text.length - (UNFINISHED_ESCAPE.exec(text.slice(-80))?.[0].length ?? 0));
}

/** The start of the escape sequence or the surrogate pair that this position falls in, if it does. */
function outsideEscapes(text: string, at: number): number {
  const start = text.lastIndexOf('\x1b', at);
  const [sequence] = start < 0 ? [] : text.slice(start).matchAll(ESCAPE_SEQUENCE);
  if (sequence?.index === 0 && at < start + sequence[0].length) return start;
  return /[\ud800-\udbff]/.test(text.charAt(at - 1)) ? at - 1 : at;
}

/** The cursor movements, colours and line breaks inside a secret. A control string could itself hold text. */
const layoutIn = (hidden: string): string => hidden.match(/\x1b\[[0-?]*[ -/]*[@-~]|[\r\n]/g)?.join('') ?? '';
