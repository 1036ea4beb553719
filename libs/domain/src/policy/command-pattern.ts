export interface CommandPattern {
  /** The assignments that it starts with. `*` is a wildcard in both the name and the value. */
  readonly settings: readonly (readonly [name: string, value: string])[];
  /** The program and the words after it, in each of which `*` is a wildcard. */
  readonly words: readonly string[];
  /** The pattern ends in a lone `*`, which matches any further words. */
  readonly open: boolean;
}

const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/gs;
const QUOTING = /"([^"]*)"|'([^']*)'|\\(.)/gs;
const ASSIGNMENT = /^([A-Za-z_*][\w*]*)=(.*)/s;

export const writtenWords = (pattern: string): string[] => pattern.match(WORD) ?? [];

export function parseCommandPattern(pattern: string): CommandPattern {
  const written = writtenWords(pattern);
  const open = written.at(-1) === '*';
  const all = written.slice(0, open ? -1 : undefined).map((word) => word.replace(QUOTING, '$1$2$3'));
  const count = [...written, ''].findIndex((word) => !ASSIGNMENT.test(word));
  const settings = all.slice(0, count).map((word) => {
    const [, name = '', value = ''] = ASSIGNMENT.exec(word) ?? [];
    return [name, value] as const;
  });
  return { settings, words: all.slice(count), open };
}

/** A pattern such as `TEST_URL=*` names no command. */
export const onlyAssigns = ({ settings, words, open }: CommandPattern): boolean =>
  settings.length > 0 && words.length === 0 && !open;

/** A word as a pattern must spell it. No quoting makes a `*` stand for itself. */
export const asPatternWord = (text: string): string =>
  /^[^\s"'\\|&>]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Why a pattern could never match as its author means it to, if that is so. */
export function commandPatternProblem(pattern: string): string | undefined {
  if (pattern.replace(WORD, '').trim() !== '') return 'has a quote that is not closed';
  const operator = writtenWords(pattern).find((word) => /^(?:&&?|\|\|?|\d?>>?)$/.test(word));
  if (operator?.includes('>')) return 'holds a redirect; files are matched by `paths`';
  if (operator) return `holds \`${operator}\`, but each command of a chain is judged alone; write one pattern for each`;
  return undefined;
}
