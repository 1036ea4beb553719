import { forEachChild, parse, type CommandArgument, type SyntaxNode } from 'unbash';
import { commandLine } from '../launch.js';
import { afterBuiltin, assigning, exporting, type Surroundings } from './surroundings.js';
import { settingsOf } from './variables.js';
import { readWord, unknownWords, type Word } from './word.js';

/** A simple command of a script. */
export interface ScriptCommand {
  readonly words: readonly Word[];
  readonly around: Surroundings;
  /** The script with these words in its place. Null inside backticks, where quoting has other rules. */
  readonly rewrite: ((words: readonly Word[]) => string) | null;
}

const SUBSHELLS = new Set<SyntaxNode['type']>(['Subshell', 'CommandExpansion', 'ProcessSubstitution', 'Coproc']);

/** Takes each `cd` and `export` to succeed, and each branch to run. */
export function scriptCommands(source: string, start: Surroundings): ScriptCommand[] {
  const found: ScriptCommand[] = [];
  const visit = (node: SyntaxNode, before: Surroundings, outerIsPlain: boolean): Surroundings => {
    const isPlain = outerIsPlain && !(node.type === 'CommandExpansion' && node.text.startsWith('`'));
    const isPipe = node.type === 'Pipeline' && node.commands.length > 1;
    let around = before;
    forEachChild(node, (child) => {
      const after = visit(child, around, isPlain);
      if (!isPipe) around = after;
    });
    if (SUBSHELLS.has(node.type) || (node.type === 'Statement' && node.background)) return before;
    if (node.type !== 'Command') return around;
    if (!node.name) return assigning(around, settingsOf(node));

    const syntax = [node.name, ...node.args];
    const words = syntax.map(wordOf);
    const rewrite = isPlain ? (wanted: readonly Word[]) => edit(source, syntax, words, wanted) : null;
    found.push({ words, around: exporting(around, settingsOf(node)), rewrite });
    return afterBuiltin(words, around);
  };
  visit(parse(source), { ...start, locals: {} }, true);
  return found;
}

function wordOf(argument: CommandArgument): Word {
  if (argument.type === 'Word') return readWord(argument);
  const value = argument.value.type === 'Word' ? readWord(argument.value) : unknownWords('$');
  const text = value.fromHome ? `$HOME${value.text.slice(1)}` : value.text;
  return value.fromHome ? unknownWords(`${argument.name}=${text}`) : { ...value, text: `${argument.name}=${text}` };
}

/** A word that is kept stays as it was written, and so does all that stands between the words. */
function edit(
  source: string,
  syntax: readonly CommandArgument[],
  old: readonly Word[],
  wanted: readonly Word[],
): string {
  const quoted = (words: readonly Word[]) => words.map(({ text }) => commandLine([text]));
  let script = '';
  let copied = 0;
  let next = 0;
  for (const [at, { pos, end }] of syntax.entries()) {
    const kept = wanted.findIndex((word) => word === old[at]);
    const inPlace = kept < 0 ? [] : [...quoted(wanted.slice(next, kept)), source.slice(pos, end)];
    next = Math.max(next, kept + 1);
    const last = at === syntax.length - 1 ? quoted(wanted.slice(next)) : [];
    script += source.slice(copied, pos) + [...inPlace, ...last].join(' ');
    copied = end;
  }
  return script + source.slice(copied);
}
