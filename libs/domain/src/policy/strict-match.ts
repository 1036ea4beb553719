import { onlyAssigns, type CommandPattern } from './command-pattern.js';
import type { Cover } from './policy.js';
import { mayExpandIntoRisk, riskyWords } from '../shell/risky-options.js';
import { DATA_URL } from '../shell/risky-table.js';
import { scriptFileAt } from '../shell/shells.js';
import { programOf, type Setting, type SimpleCommand, type Word } from '../shell/word.js';
import { fitsWildcard } from './wildcard.js';

const CLIMBS = /(?:^|\/)\.\.(?:\/|$)/;

/** An allow rule matches a command word for word. `uncovered` fits, but a wildcard stands for a word that is risky. */
export function matchStrictly(
  pattern: CommandPattern,
  { words, settings }: SimpleCommand,
  covers: readonly Cover[] = [],
): 'yes' | 'no' | 'uncovered' {
  if (onlyAssigns(pattern)) return 'no';
  if (pattern.open ? words.length < pattern.words.length : words.length !== pattern.words.length) return 'no';
  if (!pattern.words.every((wanted, at) => fitsWord(wanted, words[at]))) return 'no';
  // Of two assignments to one name, the last counts.
  const lasting = [...new Map(settings)];
  if (!pattern.settings.every((wanted) => lasting.some((setting) => fitsSetting(wanted, setting)))) return 'no';
  if (covers.includes('risky_options')) return 'yes';

  if (!covers.includes('expansions') && mayExpandIntoRisk(words)) return 'uncovered';
  const isLiteral = !pattern.open && !pattern.words.some((wanted) => wanted.includes('*'));
  const asWritten = covers.includes('expansions') ? words.map(({ text }) => ({ text })) : words;
  if (!isLiteral && !riskyWords(asWritten).every((at) => spellsOut(pattern.words[at], asWritten, at)))
    return 'uncovered';

  // `bash *` does not cover `bash x.sh`: the pattern must name the script. A lone `*` does, as it covers `./x.sh` too.
  const script = scriptFileAt(programOf(words), words.slice(1));
  const namesScript = script === undefined || pattern.words.length === 0 || (pattern.words[script + 1] ?? '*') !== '*';
  return namesScript ? 'yes' : 'uncovered';
}

/** Whether a pattern spells out this assignment, either on its own or before the command that it is for. */
export function spellsAssignment(
  pattern: CommandPattern,
  setting: Setting,
  command: SimpleCommand | undefined,
): boolean {
  if (!pattern.settings.some((wanted) => fitsSetting(wanted, setting))) return false;
  return onlyAssigns(pattern) || (command !== undefined && matchStrictly(pattern, command) !== 'no');
}

function fitsSetting([name, value]: CommandPattern['settings'][number], given: Setting): boolean {
  // A name with a subscript can run a command.
  return /^\w+$/.test(given[0]) && fitsWildcard(name, given[0]) && (value === '*' || fitsWord(value, given[1]));
}

function fitsWord(wanted: string, word: Word | undefined): boolean {
  if (!word || word.expansion || !fitsWildcard(wanted, word.text)) return false;
  // `scripts/*` is meant to stay inside that directory.
  return wanted === '*' || !CLIMBS.test(word.text) || CLIMBS.test(wanted);
}

/** `--output=*` spells the option out, because what comes before its `*` is the risky option already. */
function spellsOut(wanted: string | undefined, words: readonly Word[], at: number): boolean {
  if (wanted === undefined) return false;
  const star = wanted.indexOf('*');
  if (star < 0) return true;
  const lead = wanted.slice(0, star);
  if (DATA_URL.test(words[at]?.text ?? '') && !DATA_URL.test(lead)) return false;
  return /^-+\w|=$/.test(lead) && riskyWords(words.with(at, { text: lead })).includes(at);
}
