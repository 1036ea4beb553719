import { isSingle, mayBeOption, type Word } from './word.js';

export interface Option {
  /** As the syntax lists it, so an abbreviation is given in full. */
  readonly name: string;
  readonly value: Word | undefined;
}

export interface Arguments {
  readonly options: readonly Option[];
  readonly operands: readonly Word[];
  /** False if an option is unknown or a word may turn into one, so that the operands are a guess. */
  readonly certain: boolean;
}

/**
 * Reads arguments as getopt does. The syntax lists options without their dashes: `v` and `verbose` take no value,
 * `n=` needs one, and `i?` takes one only when it is attached. Options end at the first operand unless `permute`.
 */
export function readArguments(args: readonly Word[], syntax: string, permute = false): Arguments {
  const known = new Map(syntax.split(/\s+/).map((entry) => [entry.replace(/[=?]$/, ''), entry.at(-1)]));
  const options: Option[] = [];
  const operands: Word[] = [];
  let certain = true;
  let at = 0;

  const take = (name: string, attached: string | undefined): void => {
    if (!known.has(name)) certain = false;
    const value = attached === undefined ? (known.get(name) === '=' ? args[at++] : undefined) : { text: attached };
    if (value && !isSingle(value)) certain = false;
    options.push({ name, value });
  };

  for (let word = args[at++]; word; word = args[at++]) {
    const { text } = word;
    if (word.expansion && mayBeOption(word)) certain = false;
    if (text === '--') break;
    if (text.startsWith('--')) {
      const [given, attached] = splitAtEquals(text.slice(2));
      const candidates = [...known.keys()].filter((name) => name.length > 1 && name.startsWith(given));
      const exact = given.length > 1 && known.has(given);
      take(exact ? given : candidates.length === 1 ? (candidates[0] ?? text) : text, attached);
    } else if (text.startsWith('-') && text !== '-') {
      for (let letter = 1; letter < text.length; letter++) {
        const name = text.charAt(letter);
        const takesValue = known.get(name) === '=' || known.get(name) === '?';
        take(name, (takesValue && text.slice(letter + 1)) || undefined);
        if (takesValue) break;
      }
    } else {
      operands.push(word);
      if (!permute) break;
    }
  }
  return { options, operands: operands.concat(args.slice(at)), certain };
}

export function splitAtEquals(text: string): [name: string, value: string | undefined] {
  const at = text.indexOf('=');
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

export function optionsNamed({ options }: Arguments, list: string | undefined): Option[] {
  const wanted = list?.split(' ') ?? [];
  return options.filter(({ name }) => wanted.includes(name));
}
