import { posix } from 'node:path';
import { RE2JS } from 're2js';
import type { ResolvedPaths } from '../question.js';

/** The key of the agent's home folder in `ResolvedPaths.paths`. */
export const HOME = '~';

export type PathTest = (absolutePath: string, resolved: ResolvedPaths) => boolean;

export const isInside = (directory: string, path: string): boolean =>
  path === directory || path.startsWith(directory === '/' ? '/' : `${directory}/`);

export function realPath(key: string, { paths }: ResolvedPaths): string | null {
  return Object.hasOwn(paths, key) ? (paths[key] ?? null) : null;
}

/** Where a path leads if no link is followed. */
export function writtenPath(key: string, resolved: ResolvedPaths): string {
  const home = /^~(?:\/|$)/.test(key) ? realPath(HOME, resolved) : null;
  return posix.resolve('/', resolved.cwd, home === null ? key : home + key.slice(1));
}

/**
 * A `loose` glob, as of a deny, reaches outside the working directory if it starts with `**`. It also ignores letter
 * case, as some file systems do.
 */
export function compileGlob(glob: string, loose: boolean): PathTest {
  const { base, rest } = splitGlob(glob, loose);
  const source = `(?s)^${rest === '' ? '' : rest.split('/').map(segmentRegex).join('')}$`;
  const asWritten = RE2JS.compile(source);
  // Tried as well as the exact case, since `[!a-z]` matches fewer names when case is ignored.
  const inAnyCase = loose && RE2JS.compile(source, RE2JS.CASE_INSENSITIVE);
  return (path, resolved) => {
    const directory = writtenPath(base, resolved);
    if (fitsBelow(directory, path, asWritten)) return true;
    return inAnyCase && fitsBelow(directory.toLowerCase(), path.toLowerCase(), inAnyCase);
  };
}

/** The folder from which a glob starts, as it is written, and the glob from there on. */
export function splitGlob(glob: string, loose: boolean): { base: string; rest: string } {
  const normal = posix.normalize(glob.endsWith('/') ? `${glob}**` : glob);
  const [anchor = ''] = /^(?:\/|~(?:\/|$)|(?:\.\.(?:\/|$))+|\.$)/.exec(normal) ?? [];
  const rest = normal.slice(anchor.length);
  return { base: loose && anchor === '' && rest.startsWith('**') ? '/' : anchor, rest };
}

const fitsBelow = (directory: string, path: string, rest: RE2JS): boolean =>
  isInside(directory, path) && rest.test(directory === '/' ? path : path.slice(directory.length));

/** Whether one name of a path fits one segment of a glob. */
export const compileSegment = (segment: string): ((name: string) => boolean) => {
  const regex = RE2JS.compile(`(?s)^${segmentRegex(segment)}$`);
  return (name) => regex.test(`/${name}`);
};

const segmentRegex = (segment: string): string => (segment === '**' ? '(?:/[^/]+)*' : `/${nameRegex(segment)}`);

function nameRegex(glob: string): string {
  return glob.replace(
    /\\(.)|\{([^{}]*,[^{}]*)\}|\[([!^]?)([^\]\\[]+)\]|\*+|./gsu,
    (token, escaped?: string, list?: string, not?: string, set?: string) => {
      if (list !== undefined) return `(?:${list.split(',').map(nameRegex).join('|')})`;
      // Frameworks name directories `[id]`, so brackets also match themselves.
      if (set !== undefined) return `(?:[${not ? '^/' : ''}${set}]|${RE2JS.quote(token)})`;
      if (token.startsWith('*')) return '[^/]*';
      return token === '?' ? '[^/]' : RE2JS.quote(escaped ?? token);
    },
  );
}
