export type Value = string | readonly Value[];

/** A top-level statement. It has a `call` if it is one, with arguments that are all strings and lists. */
export interface Statement {
  readonly text: string;
  readonly line: number;
  readonly call?: {
    readonly name: string;
    readonly positional: readonly Value[];
    readonly named: ReadonlyMap<string, Value>;
  };
}

const TOKEN = /#.*|r?(?:"{3}[^]*?"{3}|'{3}[^]*?'{3}|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*')|\w+|\S/g;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', '\n': '', '\\': '\\', '"': '"', "'": "'" };
const NESTING_MAX = 8;

class NotLiteral extends Error {}

/** Reads the calls of a Starlark file, and the constants that they use. It runs no loop or function. */
export function readStatements(source: string): Statement[] {
  const constants = new Map<string, Value>();
  return splitStatements(source).flatMap(({ tokens, ...statement }): Statement[] => {
    const [name = '', second] = tokens;
    const reader = new Reader(tokens.slice(2), constants);
    try {
      if (second === '(') return [{ ...statement, call: { name, ...reader.arguments() } }];
      if (second !== '=') return [statement];
      constants.set(name, reader.last());
      return [];
    } catch (error) {
      if (!(error instanceof NotLiteral)) throw error;
      return [statement];
    } finally {
      // What was not read may have changed any constant that it names.
      if (!reader.isDone) for (const token of tokens) constants.delete(token);
    }
  });
}

/** A statement starts on a new line outside all brackets, unless that line is in the block of a loop or the like. */
function splitStatements(source: string): (Statement & { tokens: string[] })[] {
  const found: { start: number; end: number; line: number; tokens: string[]; isBlock: boolean }[] = [];
  let [depth, line, seen] = [0, 1, 0];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    const breaks = source.slice(seen, index).split('\n').length - 1;
    [line, seen] = [line + breaks, index];
    if (token.startsWith('#')) continue;
    let last = found.at(-1);
    const isOnNewLine = last !== undefined && source.slice(last.end, index).includes('\n');
    if (!last || (depth === 0 && isOnNewLine && !(last.isBlock && source[index - 1] !== '\n')))
      found.push(
        (last = { start: index, end: index, line, tokens: [], isBlock: /^(?:def|for|if|elif|else)$/.test(token) }),
      );
    last.tokens.push(token);
    last.end = index + token.length;
    depth = Math.max(0, depth + Number('([{'.includes(token)) - Number(')]}'.includes(token)));
  }
  return found.map(({ start, end, line, tokens }) => ({ text: source.slice(start, end), line, tokens }));
}

class Reader {
  private at = 0;
  isDone = false;

  constructor(
    private readonly tokens: readonly string[],
    private readonly constants: ReadonlyMap<string, Value>,
  ) {}

  arguments(): { positional: Value[]; named: Map<string, Value> } {
    const given = { positional: [] as Value[], named: new Map<string, Value>() };
    this.until(')', () => {
      const name = this.tokens[this.at + 1] === '=' ? this.tokens[(this.at += 2) - 2] : undefined;
      if (name === undefined) given.positional.push(this.sum(0));
      else given.named.set(name, this.sum(0));
    });
    return this.ending(given);
  }

  last(): Value {
    return this.ending(this.sum(0));
  }

  private ending<T>(result: T): T {
    if (this.at < this.tokens.length) throw new NotLiteral();
    this.isDone = true;
    return result;
  }

  private sum(depth: number): Value {
    let left = this.value(depth);
    while (this.skip('+')) {
      const right = this.value(depth);
      if (typeof left === 'string' || typeof right === 'string' || left.length + right.length > 1000)
        throw new NotLiteral();
      left = [...left, ...right];
    }
    return left;
  }

  private value(depth: number): Value {
    const token = this.tokens[this.at++] ?? '';
    if (token === '[' && depth < NESTING_MAX) {
      const items: Value[] = [];
      this.until(']', () => items.push(this.sum(depth + 1)));
      return items;
    }
    const [, raw, , body] = /^(r?)("{3}|'{3}|"|')([^]*)\2$/.exec(token) ?? [];
    if (body === undefined) return this.constants.get(token) ?? notLiteral();
    return raw ? body : body.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? notLiteral());
  }

  private until(closing: string, readItem: () => void): void {
    while (!this.skip(closing)) {
      readItem();
      if (!this.skip(',') && this.tokens[this.at] !== closing) throw new NotLiteral();
    }
  }

  private skip(token: string): boolean {
    return this.tokens[this.at] === token && ++this.at > 0;
  }
}

function notLiteral(): never {
  throw new NotLiteral();
}
