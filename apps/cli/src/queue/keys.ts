/** A paste, an escape sequence, or one character. A terminal sends each of the first two in one piece. */
const KEY = /\x1b\[200~.*?(?:\x1b\[201~|$)|\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[^\x1b])?|./gsu;
const PASTE = { start: '\x1b[200~', end: '\x1b[201~' };

const NAMES: Readonly<Record<string, string>> = {
  '\x1b[A': 'up',
  '\x1bOA': 'up',
  '\x1b[B': 'down',
  '\x1bOB': 'down',
  '\x1b[5~': 'pageup',
  '\x1b[6~': 'pagedown',
  '\x1b': 'escape',
  '\r': 'enter',
  '\n': 'enter',
  '\x7f': 'backspace',
  '\b': 'backspace',
  '\x15': 'clear',
  '\x03': 'interrupt',
};

export interface Key {
  /** The character itself, unless it has a name. */
  readonly name: string;
  /** What it adds to an answer that is being typed. */
  readonly text: string;
  /** It arrived by itself, and not in a paste or in a burst of delayed keys. */
  readonly isAlone: boolean;
}

/** Gives a function that reads each piece of a terminal's input as keys. */
export function keyReader(): (input: string) => Key[] {
  let isPasting = false;
  return (input) => {
    const tokens = (isPasting ? PASTE.start + input : input).match(KEY) ?? [];
    return tokens.map((token) => {
      if (!token.startsWith(PASTE.start))
        return { name: NAMES[token] ?? token, text: /^\p{Cc}/u.test(token) ? '' : token, isAlone: tokens.length === 1 };
      isPasting = !token.endsWith(PASTE.end);
      const text = token.slice(PASTE.start.length, isPasting ? undefined : -PASTE.end.length);
      return { name: 'paste', text: text.replace(/[\r\n]+$/, ''), isAlone: false };
    });
  };
}
