import { createInterface, type Interface, type Key } from 'node:readline';
import { TITLES } from '../messages.js';

/** A lone Esc is told from the start of another key's sequence by the silence that follows it. */
const ESCAPE_MS = 50;
const SIGN_OF_LIFE_MS = 5000;
/** Node's own pattern leaves most of a window title behind. */
const SEQUENCE = /\x1b(?:[\]PX^_][^\x07\x1b\n]*|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])/g;

export interface Keyboard {
  message(text: string): void;
  interrupt(): void;
  end(): void;
}

/** The transcript, and below it the line on which the user types. */
export class Terminal {
  private readonly input: Interface;
  private state: keyof typeof TITLES = 'starting';
  private titledAt = 0;
  private unfinishedLine = '';
  private isClosed = false;

  constructor(keyboard: Keyboard) {
    const { stdin, stdout } = process;
    const lines: string[] = [];
    let isPasting = false;
    this.input = createInterface({ input: stdin, output: stdout, prompt: '> ', escapeCodeTimeout: ESCAPE_MS })
      .on('line', (line) => {
        lines.push(line);
        if (isPasting) return;
        const text = lines.splice(0).join('\n').trim();
        if (text) keyboard.message(text);
        this.drawInput();
      })
      .on('SIGINT', () => keyboard.interrupt())
      // There is no shell here that could continue a suspended client.
      .on('SIGTSTP', () => undefined)
      .on('close', () => {
        if (!this.isClosed) keyboard.end();
      });
    stdin.on('keypress', (_: unknown, key: Key | undefined) => {
      if (key?.name === 'escape') keyboard.interrupt();
      if (key?.name === 'paste-start' || key?.name === 'paste-end') isPasting = key.name === 'paste-start';
    });
    this.control('\x1b[?2004h');
    this.show('starting');
  }

  show(state: keyof typeof TITLES): void {
    [this.state, this.titledAt] = [state, Date.now()];
    this.control(`\x1b]0;${TITLES[state]}\x07`);
    if (state === 'idle') this.drawInput();
  }

  /** A task that prints nothing for long counts as stalled, though its agent may be thinking. */
  showLife(): void {
    if (this.state === 'working' && Date.now() - this.titledAt > SIGN_OF_LIFE_MS) this.show('working');
  }

  /** Prints whole lines only, since a piece may end inside a control sequence or a secret. */
  stream(piece: string): void {
    const end = piece.lastIndexOf('\n');
    if (end >= 0) this.write(this.unfinishedLine + piece.slice(0, end));
    this.unfinishedLine = end >= 0 ? piece.slice(end + 1) : this.unfinishedLine + piece;
  }

  flush(): void {
    if (this.unfinishedLine) this.stream('\n');
  }

  print(line: string): void {
    this.flush();
    this.write(line);
  }

  close(): void {
    this.flush();
    this.isClosed = true;
    this.control('\r\x1b[J\x1b[?2004l');
    this.input.close();
  }

  private write(text: string): void {
    const { rows } = this.input.getCursorPos();
    if (this.showsInput()) this.control(`${'\x1b[A'.repeat(rows)}\r\x1b[J`);
    // Readline goes up by the rows of its line before it draws that again.
    process.stdout.write(`${asText(text)}\n${'\n'.repeat(rows)}`);
    this.drawInput();
  }

  private showsInput(): boolean {
    return !this.isClosed && (this.state === 'idle' || this.input.line !== '');
  }

  private drawInput(): void {
    if (this.showsInput()) this.input.prompt(true);
  }

  private control(sequence: string): void {
    if (process.stdout.isTTY) process.stdout.write(sequence);
  }
}

/** Drops whatever would move the cursor, change the terminal or reorder the line. */
function asText(text: string): string {
  return text.replace(SEQUENCE, '').replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, '');
}
