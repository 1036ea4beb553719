/** One read of output, cut so that it ends between sequences and between characters. */
export interface FilteredOutput {
  readonly forScreen: Uint8Array;
  /** Only the sequences that draw: none that makes a terminal reply, encode keys differently or touch the clipboard. */
  readonly forViewers: Uint8Array;
}

/** Longer sequences are dropped, so that an unterminated one cannot hold back output without bound. */
const SEQUENCE_BYTES_MAX = 4096;
/** Caps the count of a repeat, a scroll or an insertion, since xterm loops that many times. No screen is larger. */
const REPEATS_MAX = 1000;

/** A terminal acts on these in the middle of a sequence, and then goes on with the sequence. */
const CONTROLS = String.raw`\x00-\x17\x19\x1c-\x1f\x7f`;
const BODIES = [
  String.raw`\[[${CONTROLS}\x20-\x3f]*[\x40-\x7e]?`,
  String.raw`\][^\x07\x18\x1a\x1b]*(?:\x07|\x1b\\|\x1b$)?`,
  String.raw`[PX^_][^\x18\x1a\x1b]*(?:\x1b\\|\x1b$)?`,
  String.raw`[${CONTROLS}\x20-\x2f]*[\x30-\x7e]?`,
];
/** Colours, moves and erasures are most of any output and always harmless, so the search skips them. */
const SEQUENCE = new RegExp(String.raw`\x1b(?!\[[0-9;]{0,64}[mA-HJK])[${CONTROLS}]*(?:${BODIES.join('|')})|\x05`, 'g');
const ANY_CONTROL = new RegExp(`[${CONTROLS}]`, 'g');
const WHOLE = /^\x1b(?:\[[\x20-\x3f]*[\x40-\x7e]|[\]PX^_].*\x1b\\|[\x20-\x2f]+[\x30-\x7e]|(?![[\]PX^_])[\x30-\x7e])$/s;
const PART_OF_A_CHARACTER = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;
const EIGHT_BIT_CONTROL = /\xc2[\x80-\x9f]/g;

const DRAWS =
  /^\x1b(?:\[[\d;:]*[@A-MPSTXZ`abd-hlmrsu]|\[\?[\d;]*[JK]|\[\d* q|\[!p|\](?:[012]|8|9);.*|[()*+#].|[6-9=>DEHMNOcno])$/s;
const PRIVATE_MODES = /^\x1b\[\?([\d;]*)([hl])$/;
/** Under these a terminal reports by itself (colour scheme, size, pastes), or changes how it encodes keys. */
const REPORTING_MODES = new Set([2031, 2048, 5522, 9001]);
const REPEATING = /^\x1b\[(\d{4,})[\d;:]*([@ILMPSTXZb]| [@A]|'[}~])$/;

/** Splits a program's output into what the emulated screen parses and what a viewer's terminal may see. */
export class OutputFilter {
  /** An unfinished sequence or character, kept for the next read. It is Latin-1, so one character is one byte. */
  private held = '';

  /** `onSequence` gets each whole sequence, other than a colour, a move or an erasure. */
  constructor(private readonly onSequence?: (sequence: string) => void) {}

  /** The output so far ends inside a sequence or a character. */
  get isHolding(): boolean {
    return this.held !== '';
  }

  get heldBytes(): number {
    return this.held.length;
  }

  take(bytes: Uint8Array): FilteredOutput {
    const raw = this.held + Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
    const partial = PART_OF_A_CHARACTER.exec(raw.slice(-3))?.[0] ?? '';
    const text = raw.slice(0, raw.length - partial.length).replace(EIGHT_BIT_CONTROL, asEscape);
    let forScreen = '';
    let forViewers = '';
    let unfinished = '';
    let from = 0;
    for (const { 0: found, index } of text.matchAll(SEQUENCE)) {
      const plain = text.slice(from, index);
      from = index + found.length;
      const { controls, sequence } = takeApart(found);
      const whole = isWhole(sequence);
      if (!whole && from === text.length && found !== '\x05') unfinished = bounded(found);
      const kept = whole && found.length <= SEQUENCE_BYTES_MAX ? controls + limited(sequence) : '';
      if (kept) this.onSequence?.(sequence);
      forScreen += plain + kept;
      forViewers += plain + (kept && controls + drawingPart(limited(sequence)));
    }
    const untouched = from === 0 && this.held === '' && text === raw;
    this.held = unfinished + partial;
    if (untouched) return { forScreen: bytes, forViewers: bytes };
    const rest = text.slice(from);
    return { forScreen: Buffer.from(forScreen + rest, 'latin1'), forViewers: Buffer.from(forViewers + rest, 'latin1') };
  }
}

function asEscape(control: string): string {
  return `\x1b${String.fromCharCode(control.charCodeAt(1) - 0x40)}`;
}

/** The controls that a terminal would act on are moved out in front, so that they cannot disguise a query. */
function takeApart(found: string): { controls: string; sequence: string } {
  const bare = found.replace(ANY_CONTROL, '');
  if (/^\x1b[\]PX^_]/.test(bare)) {
    return { controls: '', sequence: bare.startsWith('\x1b]') && found.endsWith('\x07') ? `${bare}\x07` : bare };
  }
  return { controls: bare === found ? '' : found.replace(/[^\x07-\x0f]/g, ''), sequence: bare };
}

function isWhole(sequence: string): boolean {
  return sequence.endsWith('\x07') || WHOLE.test(sequence);
}

/** Keeps enough of an overlong sequence to find its end, and to know then that it was too long. */
function bounded(unfinished: string): string {
  if (unfinished.length <= SEQUENCE_BYTES_MAX + 1) return unfinished;
  return unfinished.slice(0, SEQUENCE_BYTES_MAX) + unfinished.slice(-1);
}

function limited(sequence: string): string {
  const [, count, action] = REPEATING.exec(sequence) ?? [];
  return action !== undefined && Number(count) > REPEATS_MAX ? `\x1b[${REPEATS_MAX}${action}` : sequence;
}

function drawingPart(sequence: string): string {
  const [, modes, action] = PRIVATE_MODES.exec(sequence) ?? [];
  if (modes === undefined || action === undefined) return DRAWS.test(sequence) ? sequence : '';
  const kept = modes.split(';').filter((mode) => !REPORTING_MODES.has(Number(mode)));
  return kept.length > 0 ? `\x1b[?${kept.join(';')}${action}` : '';
}
