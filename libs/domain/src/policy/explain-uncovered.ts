import { mayExpandIntoRisk, riskyWords } from '../shell/risky-options.js';
import { scriptFileAt } from '../shell/shells.js';
import { programOf, type SimpleCommand } from '../shell/word.js';
import type { CommandPattern } from './command-pattern.js';
import { matchStrictly } from './strict-match.js';

const written = ({ settings, words, open }: CommandPattern): string =>
  [
    ...settings.map((setting) => setting.join('=')),
    ...words.map((word) => (/\s/.test(word) ? `'${word}'` : word)),
    ...(open ? ['*'] : []),
  ].join(' ');

/** Why an allow rule whose patterns fit a command still does not cover it, and what to allow instead. */
export function explainUncovered(patterns: readonly CommandPattern[], command: SimpleCommand): string {
  const { words } = command;
  const pattern = patterns.find((each) => matchStrictly(each, command) === 'uncovered') ?? {
    settings: [],
    words: [],
    open: true,
  };
  const notCovered = `so \`${written(pattern)}\` does not cover it.`;
  if (mayExpandIntoRisk(words)) {
    return `An argument could expand into an option that runs code or writes files, ${notCovered} A rule with \`covers: [expansions]\` would.`;
  }

  const script = scriptFileAt(programOf(words), words.slice(1));
  const risky = script === undefined ? riskyWords(words) : [script + 1];
  // Only an option's name or a plain word is quoted, since a value may be a secret.
  const spelledOut = (at: number) => /^(?:--?[\w-]+=|[\w./-]+$)/.exec(words[at]?.text ?? '')?.[0].replace(/=$/, '=*');
  const length = Math.max(pattern.words.length, ...risky.map((at) => at + 1));
  const wider: CommandPattern = {
    ...pattern,
    words: Array.from({ length }, (_, at) => (risky.includes(at) ? spelledOut(at) : pattern.words[at]) ?? '*'),
  };
  const culprit = risky.find((at) => wider.words[at] !== pattern.words[at]);
  const isEveryWord = risky.length > 1 && new Set(risky).size === words.length - 1;
  if (culprit === undefined || isEveryWord || matchStrictly(wider, command) !== 'yes') {
    return `With these arguments it can run code or write files, ${notCovered} Allow the exact command to permit it.`;
  }
  const harm = script === undefined ? 'can run code or write files' : 'is a script';
  return `\`${wider.words[culprit]?.replace('=*', '') ?? ''}\` ${harm}, ${notCovered} Allow \`${written(wider)}\` to permit it.`;
}
