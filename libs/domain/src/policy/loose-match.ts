import type { CommandPattern } from './command-pattern.js';
import { parseInvocation, type Flag, type Invocation, type Operand } from './invocation.js';
import { formsOf } from '../shell/synonyms.js';
import { baseName, isSingle, mayBeOption, programOf, type Setting, type Word } from '../shell/word.js';
import { fitsWildcard } from './wildcard.js';

type LooseFit = 'yes' | 'no' | 'maybe';

// A command meets many patterns, and a pattern many commands.
const knownForms = new WeakMap<readonly Word[], (readonly Word[])[]>();
const knownInvocations = new WeakMap<object, { program: string; invocation: Invocation }>();

function invocationOf(program: string, words: readonly (Word | string)[]): Invocation {
  const known = knownInvocations.get(words);
  if (known?.program === program) return known.invocation;
  const args = words.slice(1).map((word) => (typeof word === 'string' ? { text: word } : word));
  const invocation = parseInvocation(program, args);
  knownInvocations.set(words, { program, invocation });
  return invocation;
}

/**
 * How a deny or an ask matches a command: by base name and synonym, with flags in any order or cluster, and past options
 * that the pattern does not name. `maybe` is a command that could match once the shell has expanded it. `settings` are
 * all the assignments around it, since an earlier one may have been exported.
 */
export function matchLoosely(pattern: CommandPattern, words: readonly Word[], settings: readonly Setting[]): LooseFit {
  const assigned = pattern.settings.map((wanted) => bestOf(settings.map((setting) => fitOfSetting(wanted, setting))));
  if (assigned.includes('no')) return 'no';
  const forms = knownForms.get(words) ?? formsOf(words);
  knownForms.set(words, forms);
  const fit = bestOf(forms.map((form) => fitOfForm(pattern, form)));
  return fit === 'yes' && assigned.includes('maybe') ? 'maybe' : fit;
}

const bestOf = (fits: readonly LooseFit[]): LooseFit =>
  fits.includes('yes') ? 'yes' : fits.includes('maybe') ? 'maybe' : 'no';

function fitOfSetting([name, value]: CommandPattern['settings'][number], given: Setting): LooseFit {
  if (!fitsWildcard(name, given[0])) return 'no';
  return fitsWildcard(value, given[1].text) ? 'yes' : given[1].expansion ? 'maybe' : 'no';
}

/** In other tools a `*` reaches across words, as in `git * --force` and `*--no-verify*`. */
function fitsAsText({ words: wanted, open }: CommandPattern, words: readonly Word[]): boolean {
  if (!wanted.some((word) => word.includes('*'))) return false;
  // A space inside a word is no gap between words.
  const [pattern, text] = [wanted.join('\0'), words.map(({ text }) => text).join('\0')];
  return fitsWildcard(pattern, text) || (open && fitsWildcard(`${pattern}\0*`, text));
}

function fitOfForm(pattern: CommandPattern, words: readonly Word[]): LooseFit {
  const [wantedProgram] = pattern.words;
  if (wantedProgram === undefined || fitsAsText(pattern, words)) return 'yes';
  if (!words[0] || !fitsProgram(wantedProgram, words[0].text)) return 'no';

  const inOrder = pattern.words.every((wanted, at) => at === 0 || (words[at] && fitsWildcard(wanted, words[at].text)));
  if (inOrder && (pattern.open || words.length === pattern.words.length)) return 'yes';

  const program = programOf(words);
  const [wanted, given] = [invocationOf(program, pattern.words), invocationOf(program, words)];
  if (fits(wanted, given, pattern.open, false)) return 'yes';
  return words.some((word) => word.expansion ?? word.fromHome) && fits(wanted, given, pattern.open, true)
    ? 'maybe'
    : 'no';
}

/** `bin/*` stands for what is in that directory, and not for every base name. */
function fitsProgram(wanted: string, written: string): boolean {
  const name = baseName(wanted).toLowerCase();
  if ((name !== '*' || wanted === '*') && fitsWildcard(name, baseName(written).toLowerCase())) return true;
  return wanted.includes('/') && fitsWildcard(tidy(wanted), tidy(written));
}

function fits(wanted: Invocation, given: Invocation, open: boolean, expanded: boolean): boolean {
  const anyFlag = expanded && given.mayGainFlags;
  if (!anyFlag && !wanted.flags.every((flag) => given.flags.some((other) => sameFlag(flag, other)))) return false;

  // In `curl -X POST`, the word after the flag may be its value, which moves with it.
  const movesWithFlag = ({ after, word }: Operand) =>
    after !== undefined &&
    (anyFlag ||
      given.flags.some(
        (flag) => sameFlag(after, flag) && valuesOf(flag).some((value) => fitsText(word.text, value, expanded)),
      ));
  const patterns = (operands: readonly Operand[]) => operands.map(({ word }) => word.text);
  const unmoved = wanted.operands.filter((operand) => !movesWithFlag(operand));
  return (
    fitsOperands(patterns(wanted.operands), given.operands, open, expanded) ||
    (unmoved.length < wanted.operands.length && fitsOperands(patterns(unmoved), given.operands, open, expanded))
  );
}

function valuesOf({ attached, next }: Flag): Word[] {
  return attached === undefined ? (next ? [next] : []) : [{ text: attached }];
}

function sameFlag(wanted: Flag, given: Flag): boolean {
  const abbreviates = given.name.startsWith('--') && given.name.length > 2 && wanted.name.startsWith(given.name);
  if (!abbreviates && !fitsWildcard(wanted.name, given.name) && wanted.usual !== given.usual) return false;
  const { attached } = wanted;
  if (attached === undefined || !wanted.name.startsWith('--')) return true;
  return valuesOf(given).some((value) => fitsWildcard(attached, value.text));
}

/** An operand may be a flag's value, so all readings are tried at once, each as its count of matched patterns. */
function fitsOperands(
  patterns: readonly string[],
  operands: readonly Operand[],
  open: boolean,
  expanded: boolean,
): boolean {
  let readings = new Set([0]);
  let mayBeValue = false;
  for (const { word, after } of operands.filter(({ isValue }) => !isValue)) {
    const stretches = expanded && !isSingle(word);
    const mayBeFlag: boolean = expanded && word.expansion !== undefined && mayBeOption(word);
    const next = new Set(after || mayBeValue || stretches || mayBeFlag ? readings : []);
    for (const used of readings) {
      if (used === patterns.length && open) return true;
      for (let at = used; at < patterns.length && fitsText(patterns[at] ?? '', word, expanded); at++) {
        next.add(at + 1);
        if (!stretches) break;
      }
    }
    readings = next;
    mayBeValue = mayBeFlag;
  }
  return readings.has(patterns.length);
}

function fitsText(pattern: string, word: Word, expanded: boolean): boolean {
  if (fitsWildcard(pattern, word.text) || fitsWildcard(tidy(pattern), tidy(word.text))) return true;
  const expansion = word.expansion ?? (word.fromHome && { into: 'text', lead: '/', tail: word.text.slice(1) });
  if (!expanded || !expansion) return false;
  if (expansion.into === 'words') return true;

  const pieces = tidy(pattern.replace(/^~/, '/*')).split('*');
  const [head = '', end = ''] = [pieces[0], pieces.at(-1)];
  const lead = expansion.lead.replace(/^(?:\.\/)+/, '');
  const { tail } = expansion;
  if (pieces.length === 1) return head.startsWith(lead) && head.endsWith(tail.replace(/\/$/, ''));
  return (head.startsWith(lead) || lead.startsWith(head)) && (end.endsWith(tail) || tail.endsWith(end));
}

/** `./build/` and `build` name the same thing. */
function tidy(path: string): string {
  if (!path.includes('/')) return path;
  const segments = path.split('/').filter((segment) => segment !== '' && segment !== '.');
  return (path.startsWith('/') ? '/' : '') + segments.join('/') || '.';
}
