import { RE2JS } from 're2js';
import { commandPatternProblem, onlyAssigns, parseCommandPattern, writtenWords } from '#domain/policy/command-pattern';
import type { Action } from '#domain/policy/verdict';
import type { PromptKind } from '#domain/question';

/** A rule's `match`, as a config spells it. */
export interface WrittenMatch {
  readonly kinds?: readonly PromptKind[];
  readonly commands?: readonly string[];
  readonly paths?: readonly string[];
  readonly hosts?: readonly string[];
  readonly tools?: readonly string[];
  readonly command_regex?: string;
  readonly path_regex?: string;
  readonly text_regex?: string;
  readonly in_workspace?: boolean;
}

/** What a permission matches here, or why nothing does. */
export type Translation = WrittenMatch | string;

/** One permission of another tool. In a list of them, the first that matches decides. */
export interface Entry {
  /** As that tool's file spells it. */
  readonly source: string;
  readonly action?: Action | undefined;
  readonly match: Translation;
  readonly reason?: string | undefined;
  /** It could not be read, and may be an exception to any allow after it. */
  readonly mayRestrict?: boolean;
}

export const EDITS: readonly PromptKind[] = ['edit', 'write'];
export const NO_MATCHER = 'Belay has no matcher for this';

export const wildcardRegex = (pattern: string): string =>
  pattern
    .split('*')
    .map((piece) => RE2JS.quote(piece))
    .join('.*');

/** Characters that are special in Belay's globs, and stand for themselves in other tools'. */
export const escapeBraces = (glob: string): string => glob.replace(/[{}]/g, String.raw`\$&`);

/** For a command's text in which `*` stands for any characters, spaces too. */
export function commandMatch(text: string, action: Action): Translation {
  const pattern = text.trim();
  const hasSyntax = writtenWords(pattern).some((word) =>
    /[$`;|&<>()#]/.test(word.replace(/'[^']*'|\\.|"[^"$`]*"/gs, '')),
  );
  const isPlain =
    pattern !== '' && !hasSyntax && !pattern.includes('\n') && commandPatternProblem(pattern) === undefined;
  if (action !== 'allow')
    return isPlain
      ? { commands: [pattern] }
      : { kinds: ['command'], command_regex: `(?s)^${wildcardRegex(pattern.replace(/ \*$/, '*'))}$` };
  if (!isPlain || onlyAssigns(parseCommandPattern(pattern)))
    return 'it is not one plain command, and Belay judges each command of a chain alone';
  if (pattern.includes('\\*')) return 'a `*` cannot stand for itself here';
  return { commands: [/\S\*$/.test(pattern) ? `${pattern} *` : pattern] };
}
