import type { Word as SyntaxWord, WordPart } from 'unbash';
import { constantOutput } from './constant-output.js';

/** What is known of a word whose value only the shell will learn. */
export interface Expansion {
  /** `names` is a glob or a brace list. `text` is one word of any content, and `words` any number of them. */
  readonly into: 'number' | 'names' | 'text' | 'words';
  /** Unless it expands into `words`, whatever it becomes starts and ends with these. */
  readonly lead: string;
  readonly tail: string;
}

export interface Word {
  /** Without its quotes. Expansions stay as they were written. */
  readonly text: string;
  readonly expansion?: Expansion;
  /** It starts with a `~` that the shell will replace. */
  readonly fromHome?: true;
}

export type Setting = readonly [name: string, value: Word];

/** A program with its arguments, and the assignments that stand before it. */
export interface SimpleCommand {
  readonly words: readonly Word[];
  readonly settings: readonly Setting[];
}

const BREADTH = ['number', 'names', 'text', 'words'] as const;
const NUMERIC_PARAMETER = /^\$(?:[?#$]|\{[?#$]\}|\{#\w+(?:\[[@*]\])?\})$/;

export const unknownWords = (text: string): Word => ({ text, expansion: { into: 'words', lead: '', tail: '' } });

/** A quoted `~` is a name like any other, which a resolver must not take for the home directory. */
export const pathKey = ({ text, fromHome }: Word): string => (text.startsWith('~') && !fromHome ? `./${text}` : text);

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** The name by which tables know a program: `python3.12` is python, and on a Mac `gsed` and `SED` are sed. */
export const programOf = (words: readonly Word[]): string =>
  baseName(words[0]?.text ?? '')
    .toLowerCase()
    .replace(/^(python|perl|ruby|php|lua|node)(?:js|[\d.]+)$/, '$1')
    .replace(/^g(sed|sort|find|shuf|split|uniq|date|env|timeout|nice|nohup|stdbuf|xargs|time)$/, '$1')
    .replace(/^ld-(?:linux|musl).*/, 'ld.so');

export const joinWords = (words: readonly Word[]): string => words.map((word) => word.text).join(' ');

/** A set of names, written as one string to keep tables short. */
export const nameSet = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/).filter(Boolean));

export function mayBeOption({ text, expansion }: Word): boolean {
  if (!expansion) return text.startsWith('-');
  return expansion.into === 'words' || expansion.lead === '' || expansion.lead.startsWith('-');
}

/** Whether a word is certain to reach the program as exactly one argument. */
export const isSingle = ({ expansion }: Word): boolean => expansion?.into !== 'words' && expansion?.into !== 'names';

export function readWord(syntax: SyntaxWord): Word {
  const pieces = syntax.parts?.flatMap((part) => piecesOf(part, false)) ?? [syntax.value];
  const text = syntax.value.includes('$(') && pieces.every(isLiteral) ? pieces.join('') : syntax.value;
  if (syntax.text.startsWith('~')) {
    // `~user`, `~+` and `~-` name directories that are not known here.
    if (!/^~(?:\/|$)/.test(syntax.text)) pieces.unshift({ into: 'text' });
    else if (pieces.every(isLiteral)) return { text, fromHome: true };
    else return { text, fromHome: true, expansion: { ...expansionOf(pieces), lead: '/' } };
  }
  return pieces.every(isLiteral) ? { text } : { text, expansion: expansionOf(pieces) };
}

type Piece = string | Pick<Expansion, 'into'>;
const isLiteral = (piece: Piece): piece is string => typeof piece === 'string';

function expansionOf(pieces: readonly Piece[]): Expansion {
  const kinds = new Set(pieces.flatMap((piece) => (isLiteral(piece) ? [] : [piece.into])));
  const broadest = BREADTH.findLast((kind) => kinds.has(kind)) ?? 'words';
  const first = pieces.findIndex((piece) => !isLiteral(piece));
  const last = pieces.findLastIndex((piece) => !isLiteral(piece));
  return {
    into: broadest === 'text' && kinds.has('names') ? 'words' : broadest,
    lead: pieces.slice(0, first).filter(isLiteral).join(''),
    tail: pieces
      .slice(last + 1)
      .filter(isLiteral)
      .join(''),
  };
}

function piecesOf(part: WordPart, quoted: boolean): Piece[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.flatMap((child) => piecesOf(child, true));
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      return [{ into: /[$`~]/.test(part.text) ? 'words' : 'names' }];
    case 'ArithmeticExpansion':
      return [{ into: 'number' }];
    case 'ProcessSubstitution':
      return ['/dev/fd/', { into: 'number' }];
    case 'CommandExpansion':
      return [quoted ? (constantOutput(part)?.text ?? { into: 'text' }) : { into: 'words' }];
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      if (NUMERIC_PARAMETER.test(part.text)) return [{ into: 'number' }];
      return [{ into: quoted && !part.text.includes('@') ? 'text' : 'words' }];
  }
}
