import type { ResolvedPaths } from '../question.js';
import { expandBraces } from './named-paths.js';
import { compileSegment, isInside, splitGlob, writtenPath } from './path-glob.js';

/** Starts a name that comes from a variable. Unlike a shell's `*`, it may begin with a dot. */
export const ANY_TEXT = '*\0*';

const WILDCARD = /[*?[\]{}()\\]/;

/** What a rule's glob could have in common with files that a command does not name one by one. */
export interface GlobReach {
  /** Whether a shell's glob, given as an absolute path, could expand into one of its files. */
  readonly overlaps: (pattern: string, resolved: ResolvedPaths) => boolean;
  /** Whether it spells out something in this folder. */
  readonly liesIn: (folder: string, resolved: ResolvedPaths) => boolean;
}

export function compileReach(glob: string): GlobReach {
  const { base, rest } = splitGlob(glob, true);
  const spellings = (expandBraces(rest) ?? ['**']).map(namesIn);
  const absolute = (resolved: ResolvedPaths) =>
    spellings.map((names) => [...namesIn(writtenPath(base, resolved)), ...names]);
  return {
    overlaps: (pattern, resolved) => absolute(resolved).some((names) => pathsOverlap(names, namesIn(pattern))),
    liesIn: (folder, resolved) =>
      absolute(resolved).some((names) => isInside(folder.toLowerCase(), `/${names.join('/')}`)),
  };
}

const namesIn = (path: string): string[] => path.toLowerCase().split('/').filter(Boolean);

/** On either side, `**` stands for any number of folders. */
function pathsOverlap(rule: readonly string[], shell: readonly string[]): boolean {
  const tried = new Set<number>();
  const from = (r: number, s: number): boolean => {
    const state = r * (shell.length + 1) + s;
    if (r > rule.length || s > shell.length || tried.has(state)) return false;
    tried.add(state);
    const [wanted, given] = [rule[r], shell[s]];
    if (wanted === '**' || given === '**') return from(r + 1, s) || from(r, s + 1);
    if (wanted === undefined || given === undefined) return wanted === given;
    return namesOverlap(wanted, given) && from(r + 1, s + 1);
  };
  return from(0, 0);
}

function namesOverlap(rule: string, shell: string): boolean {
  if (rule === shell) return true;
  if (!WILDCARD.test(shell)) return WILDCARD.test(rule) && compileSegment(rule)(shell);
  // A shell's wildcard skips hidden files.
  if (rule.startsWith('.') && /^[*?[]/.test(shell) && !shell.startsWith(ANY_TEXT)) return false;
  const [ours, theirs] = [rule.split(WILDCARD), shell.replace(/[?*+@!]\(/g, '(').split(WILDCARD)];
  const [lead = '', otherLead = '', tail = '', otherTail = ''] = [ours[0], theirs[0], ours.at(-1), theirs.at(-1)];
  if (ours.length === 1) return rule.startsWith(otherLead) && rule.endsWith(otherTail);
  return (
    (lead.startsWith(otherLead) || otherLead.startsWith(lead)) && (tail.endsWith(otherTail) || otherTail.endsWith(tail))
  );
}
