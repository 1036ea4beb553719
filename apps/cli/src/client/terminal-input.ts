import { plainKeys } from '#domain/run/model/plain-keys';
import { splitReports, unfinishedFrom } from '#terminal/direct/reports';

/** A slow link can cut a sequence in two. A key with Alt can look like its start, and waits this long. */
const REST_WITHIN_MS = 50;
/** A clipboard that is larger cannot be sent in one message. */
const HELD_CHARS_MAX = 400_000;
const PASTE = { start: '\x1b[200~', end: '\x1b[201~' };
const KEY = /\x1d|\x1b\[[\d:;]+[u~]/g;
/** Ctrl-] */
const DETACH = '\x1d';

export interface InputListener {
  keys(keys: string): void;
  /** What the terminal said by itself. */
  reports(reports: string): void;
  detach(): void;
  /** A piece of input was dropped, as it is not UTF-8. */
  notText(): void;
}

/** Sorts what a terminal sends, in any encoding of its keys. What is pasted is only ever text. */
export class TerminalInput {
  private decoder = newDecoder();
  private held = '';
  private timer: NodeJS.Timeout | undefined;
  private isPasting = false;

  constructor(private readonly listener: InputListener) {}

  readonly take = (bytes: Buffer): void => {
    clearTimeout(this.timer);
    const input = this.held + this.decode(bytes);
    const waits = input !== '\x1b' && input.length < HELD_CHARS_MAX;
    this.held = waits ? input.slice(unfinishedFrom(input)) : '';
    if (this.held) this.timer = setTimeout(() => this.flush(), REST_WITHIN_MS);
    this.sort(input.slice(0, input.length - this.held.length));
  };

  private flush(): void {
    const { held } = this;
    this.held = '';
    this.sort(held);
  }

  private decode(bytes: Buffer): string {
    try {
      return this.decoder.decode(bytes, { stream: true });
    } catch {
      this.decoder = newDecoder();
      this.listener.notText();
      // The agent would otherwise wait for ever for the end of a paste.
      return this.isPasting && bytes.includes(PASTE.end) ? PASTE.end : '';
    }
  }

  private sort(input: string): void {
    let [keys, reports, detaches] = ['', '', false];
    for (let rest = input; rest && !detaches;) {
      const mark = this.isPasting ? PASTE.end : PASTE.start;
      const at = rest.indexOf(mark);
      const piece = at < 0 ? rest : rest.slice(0, at + mark.length);
      rest = rest.slice(piece.length);
      if (this.isPasting) keys += piece;
      else {
        const sorted = splitReports(piece);
        const detach = [...sorted.keys.matchAll(KEY)].find(([key]) => plainKeys(key) === DETACH);
        keys += sorted.keys.slice(0, detach?.index);
        reports += sorted.reports.join('');
        detaches = detach !== undefined;
      }
      if (at >= 0) this.isPasting = !this.isPasting;
    }
    if (keys) this.listener.keys(keys);
    if (reports) this.listener.reports(reports);
    if (detaches) this.listener.detach();
  }
}

function newDecoder() {
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
}
