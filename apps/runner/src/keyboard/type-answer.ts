import { type Clock, sleep } from '#domain/clock';
import { withoutTicking } from '#terminal';
import type { AmountWritten, ProgramWait, TypedAnswer, View } from '#terminal';

const ENTER = '\r';
/** A program that has taken this many keys at one question is reading a line, and gets the rest in one write. */
const SINGLE_KEYS_MAX = 8;
/** The pause between two looks grows from the first of these to the second. */
const POLL_MS = { least: 1, most: 20 };
/** A longer wait on a timer after a key may be the program's next step, so what it does afterwards proves nothing. */
const TIMER_MS_MAX = 250;

/** A program's terminal, as typing an answer needs it. */
export interface Keyboard {
  readonly clock: Clock;
  /** Undefined once the program has ended. */
  view(): View | undefined;
  /** Whether the prompt that is being answered is still open. */
  isOpen(): boolean;
  /** Reads the latest output, and says whether the question at the cursor has stood still through it. */
  isSteady(): boolean;
  write(keys: string, deadlineMs: number): Promise<AmountWritten>;
  /** In line mode, hands these keys to the reader with no newline. */
  push(keys: string, deadlineMs: number): Promise<AmountWritten>;
  hasUnreadInput(): boolean;
  /** Takes back unread input, and returns how many bytes that was. */
  takeBackInput(): number;
  /** The program has declared that it edits a line, which ends only with an Enter. */
  readonly editsLine: boolean;
  /** Called before the Enter of a text that the program took without showing it. */
  hidden(text: string): void;
}

/** The question as it is on the screen. */
interface Sight {
  /** Differs once the program has left the question. */
  readonly question: string;
  /** Differs once it has shown a key. */
  readonly field: string;
}

/**
 * Types an answer so that no byte of it is left for a later read. A line that is read whole goes in one write. Any other
 * reader gets a key at a time, and each further key, the Enter too, only once it is seen to wait for more.
 */
export async function typeAnswer(answer: TypedAnswer, keyboard: Keyboard, deadlineMs: number): Promise<AmountWritten> {
  const view = keyboard.view();
  if (!view) return 'none';
  const { canonical, reading, readsBytes = Infinity } = view.state;
  const endsAt = keyboard.clock.now() + deadlineMs;
  const line = answer.text + ENTER;
  const isReadInParts = answer.text !== '' && (!canonical || readsBytes < Buffer.byteLength(line));
  const keyByKey = isReadInParts ? new KeyByKey(answer, keyboard, view, endsAt) : undefined;
  // Last, since noting the attempt and asking the kernel have both taken time.
  if (answer.atCursor && !keyboard.isSteady()) return 'none';
  if (keyByKey) return keyByKey.type();
  const written = await keyboard.write(line, deadlineMs);
  return written !== 'all' || reading === 'yes' ? written : awaitRead(line, keyboard, endsAt);
}

/** Waits until these keys are read. What is still unread in the end is taken back, or a later question would get it. */
async function awaitRead(keys: string, keyboard: Keyboard, endsAt: number): Promise<AmountWritten> {
  const wasRead = await poll(keyboard.clock, endsAt, () => (keyboard.hasUnreadInput() ? undefined : true));
  const unread = wasRead ? 0 : keyboard.takeBackInput();
  if (unread === 0) return 'all';
  return unread >= Buffer.byteLength(keys) ? 'none' : 'some';
}

/** Looks until there is a result, or the time is up. */
async function poll<Result>(clock: Clock, endsAt: number, look: () => Result | undefined): Promise<Result | undefined> {
  for (let pauseMs = POLL_MS.least; ; pauseMs = Math.min(2 * pauseMs, POLL_MS.most)) {
    const result = look();
    if (result !== undefined || clock.now() + pauseMs >= endsAt) return result;
    await sleep(clock, pauseMs);
  }
}

class KeyByKey {
  private readonly canonical: boolean;
  private readonly reader: ProgramWait | undefined;
  private readonly parts: readonly string[];
  /** The question is above the cursor, so its keys go on an empty row. */
  private readonly isAbove: boolean;
  private readonly asked: Sight;
  private field: string;
  private wasShown = false;

  constructor(
    private readonly answer: TypedAnswer,
    private readonly keyboard: Keyboard,
    view: View,
    private readonly endsAt: number,
  ) {
    const { canonical, readsBytes = 1 } = view.state;
    this.canonical = canonical;
    this.reader = view.wait;
    this.parts = partsOf(answer.text, canonical ? readsBytes : 1);
    this.isAbove = view.line?.above ?? false;
    this.asked = this.sightOf(view);
    this.field = this.asked.field;
  }

  async type(): Promise<AmountWritten> {
    const { answer, keyboard, parts } = this;
    for (const [index, part] of parts.entries()) {
      const written = await this.send(part);
      if (written !== 'all') return index === 0 ? written : 'some';
      const isLast = index === parts.length - 1;
      if (!(await this.waitsForMore(index + 1, isLast))) return isLast || answer.is === 'word' ? 'all' : 'some';
    }
    if (!this.wasShown && answer.is === 'text') keyboard.hidden(answer.text);
    return (await this.send(ENTER)) === 'all' ? 'all' : 'some';
  }

  private async send(keys: string): Promise<AmountWritten> {
    const { keyboard, endsAt } = this;
    const leftMs = endsAt - keyboard.clock.now();
    const written = await (this.canonical && keys !== ENTER
      ? keyboard.push(keys, leftMs)
      : keyboard.write(keys, leftMs));
    return written === 'all' ? awaitRead(keys, keyboard, endsAt) : written;
  }

  /** It must be seen twice running, since a program's threads and its screen cannot be seen at one instant. */
  private async waitsForMore(taken: number, isEnterNext: boolean): Promise<boolean> {
    const { clock } = this.keyboard;
    let wasSeen = false;
    let timerSince: number | undefined;
    const waits = await poll(clock, this.endsAt, () => {
      const view = this.keyboard.view();
      if (view?.state.canonical !== this.canonical) return false;
      const { wait, state } = view;
      const { question, field } = this.sightOf(view);
      const isOtherReader = wait && this.reader && wait.readers !== this.reader.readers;
      // A program that is busy, or shows no line, may be halfway through a repaint.
      if (this.answer.atCursor && !view.line && !isOtherReader) return void (wasSeen = false);
      if (state.reading !== 'no' && (question !== this.asked.question || isOtherReader)) return false;
      if (state.reading === 'no' && view.line?.above && question !== this.asked.question) return false;
      if (wait?.besides === 'timer') timerSince ??= clock.now();
      const isLate = timerSince !== undefined && clock.now() - timerSince > TIMER_MS_MAX;
      const isShown = field !== this.field;
      const isSeen =
        state.reading !== 'no' && this.isEvident({ taken, isEnterNext, isShown, wait: isLate ? undefined : wait });
      if (!isSeen || !wasSeen) return void (wasSeen = isSeen);
      this.field = field;
      this.wasShown ||= isShown;
      return true;
    });
    return waits ?? false;
  }

  /** Whether a program that is still reading at the same question has shown that it wants the next key for it. */
  private isEvident({ taken, isEnterNext, isShown, wait }: Evidence): boolean {
    const isStuck = wait !== undefined && (wait.isBlocked || wait.besides === 'nothing');
    if (this.canonical) return isStuck;
    // Nobody reads a secret as one key, and a program that has taken two at one question is no reader of one key either.
    const isField = taken > 1 || (!isEnterNext && this.answer.is !== 'word');
    if (isField && this.answer.is === 'secret') return true;
    if (isShown) return isField || isStuck || this.keyboard.editsLine;
    return isField && isStuck;
  }

  private sightOf(view: View): Sight {
    const { screen, line } = view;
    if (!this.answer.atCursor)
      return { question: String(this.keyboard.isOpen()), field: withoutTicking(screen.text()) };
    const { row, col } = screen.cursor;
    const hasLeft = line?.above === true && !this.isAbove;
    return {
      question: `${line?.occurrence} ${hasLeft} ${withoutTicking(line?.text ?? '')}`,
      field: withoutTicking(screen.line(row, col).text),
    };
  }
}

interface Evidence {
  /** How many parts of the answer the program has read. */
  readonly taken: number;
  readonly isEnterNext: boolean;
  /** It has shown the last of them. */
  readonly isShown: boolean;
  readonly wait: ProgramWait | undefined;
}

/** The first few parts fit a read of this size, or are one character. The last is all the rest. */
function partsOf(text: string, bytes: number): string[] {
  const parts: string[] = [];
  for (const character of text) {
    const longer = (parts.at(-1) ?? '') + character;
    if (parts.length > SINGLE_KEYS_MAX || (parts.length > 0 && Buffer.byteLength(longer) <= bytes))
      parts[parts.length - 1] = longer;
    else parts.push(character);
  }
  return parts;
}
