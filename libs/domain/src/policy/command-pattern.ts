export interface CommandPattern {
  /** The program and the words after it, in each of which `*` is a wildcard. */
  readonly words: readonly string[];
  /** The pattern ends in a lone `*`, which matches any further words. */
  readonly open: boolean;
}

const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/gs;
const QUOTING = /"([^"]*)"|'([^']*)'|\\(.)/gs;

export function parseCommandPattern(pattern: string): CommandPattern {
  const written = pattern.match(WORD) ?? [];
  const open = written.at(-1) === '*';
  const words = written.slice(0, open ? -1 : undefined).map((word) => word.replace(QUOTING, '$1$2$3'));
  return { words, open };
}

/** Why a pattern could never match as its author means it to, if that is so. */
export function commandPatternProblem(pattern: string): string | undefined {
  if (pattern.replace(WORD, '').trim() !== '') return 'has a quote that is not closed';
  const written: readonly string[] = pattern.match(WORD) ?? [];
  const operator = written.find((word) => /^(?:&&?|\|\|?|\d?>>?)$/.test(word));
  if (operator?.includes('>')) return 'holds a redirect; files are matched by `paths`';
  if (operator) return `holds \`${operator}\`, but each command of a chain is judged alone; write one pattern for each`;
  if (/^[A-Za-z_]\w*=/.test(written[0] ?? '')) return 'starts with an assignment; start it with the program';
  return undefined;
}
