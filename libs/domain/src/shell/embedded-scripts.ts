import { optionsNamed, readArguments } from './options.js';
import type { Word } from './word.js';

const SED_OPTIONS = `n E r s u z b e= f= l= i? quiet silent regexp-extended separate unbuffered null-data binary posix
  debug sandbox follow-symlinks help version expression= file= line-length= in-place?`;

/** Whether a call of sed is known neither to run a command (`e`) nor to write a file (`w`). */
export function sedOnlyPrints(args: readonly Word[]): boolean {
  const given = readArguments(args, SED_OPTIONS, true);
  const expressions = optionsNamed(given, 'e expression').flatMap(({ value }) => value ?? []);
  const scripts = expressions.length > 0 ? expressions : given.operands.slice(0, 1);
  return given.certain && scripts.every(({ text }) => isPlainSedScript(text));
}

/** True only if every command of the script is recognised and harmless, so unknown syntax counts as risky. */
function isPlainSedScript(script: string): boolean {
  let at = 0;
  const skip = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    const found = pattern.test(script);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const skipTo = (delimiter: string, isRegex: boolean): boolean => {
    while (at < script.length && script[at] !== delimiter) {
      if (script[at] === '\n') return false;
      const start = at;
      if (isRegex && script[at] === '[') {
        // Versions of sed disagree on whether a delimiter or a backslash counts inside brackets.
        if (!skip(/\[\^?\]?(?:\[:[a-z]+:\]|[^\][\n])*\]/y)) return false;
        const set = script.slice(start, at);
        if (set.includes(delimiter) || set.includes('\\]')) return false;
      } else at += script[at] === '\\' ? 2 : 1;
    }
    return at++ < script.length;
  };

  while (skip(/[\s;{}!,\d$~+]*/y) && at < script.length) {
    const command = script.charAt(at++);
    if (command === '/') {
      if (!skipTo('/', true)) return false;
      skip(/[IM]*/y);
    } else if (command === 's' || command === 'y') {
      const delimiter = script.charAt(at++);
      if (/[\\\n[\]]/.test(delimiter) || !skipTo(delimiter, command === 's') || !skipTo(delimiter, false)) return false;
      if (!skip(/[gpiImM\d]*[ \t]*(?=[;}\n]|$)/y)) return false;
    } else if ('aic#'.includes(command)) {
      // Their text runs to the end of the line, or further after a backslash.
      if (!skip(/[^\n\\]*(?=\n|$)/y)) return false;
    } else if (':btT'.includes(command)) {
      if (!skip(/[ \t]*\w*(?=[;\n]|$)/y)) return false;
    } else if (!'pPdDnNgGhHxlqQz=F'.includes(command)) return false;
  }
  return true;
}

/** Whether this text, taken as an awk program, may run a command or write a file. */
export function awkMayAct(program: string): boolean {
  if (/system|getline|ARGV|@|\\\n/.test(program) || program.replaceAll('||', '').includes('|')) return true;
  // A `>` compares, unless a print statement comes before it.
  const print = program.indexOf('print');
  return print >= 0 && />(?!=)/.test(program.slice(print));
}
