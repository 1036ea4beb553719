/** Where an agent works: its own folder, and the main checkout of its repository if that is known. */
export interface Place {
  readonly cwd: string;
  readonly project: string | null;
}

/** What ends a path in a command or in a program's question. */
const DELIMITER = /[\s'"`‘’“”«»;|&<>()[\]=,:?!]/;
const ENDS_A_NAME = new RegExp(`^(?:$|/|\\.$|\\.\\s|${DELIMITER.source})`);
/** Up to the last part that only a shell could fill in, or that leads out of the folder. */
const UNKNOWN_START = /^(?:.*\/)?(?:[^/]*[$~*][^/]*|\.\.)\//;
const PATH_CHARS_MAX = 4096;

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/*$/, '/'));
}

/** Without `.`, empty parts, and each `..` that has a part to undo. */
export function plainPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && (parts.at(-1) ?? '..') !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return (path.startsWith('/') ? '/' : '') + parts.join('/');
}

export const nameOf = (file: string): string => plainPath(file).split('/').at(-1) ?? '';

/** A shell's backslash before a space or the like is no part of the name. */
export const unescaped = (text: string): string => text.replace(/\\([^\w\n])/g, '$1');

/**
 * Whether a text names a file, or something in a folder. A relative `file` stands for every path that ends so. A command
 * may change its directory, and a dialog may show only a name, so a relative path in the text counts wherever in the
 * agent's project it could lead to the file.
 */
export function namesFile(text: string, file: string, { cwd, project }: Place): boolean {
  const wanted = plainPath(file);
  const endsIn = (path: string, end: string) => `/${path}`.endsWith(`/${end}`);
  const isInProject = isWithin(wanted, project ?? cwd) || isWithin(wanted, cwd);
  return pathsEndingLike(unescaped(text), wanted).some((written) => {
    const full = plainPath(written.startsWith('/') ? written : `${cwd}/${written}`);
    if (wanted.startsWith('/') ? full === wanted : endsIn(full, wanted)) return true;
    const end = plainPath(written).replace(UNKNOWN_START, '');
    if (!end.startsWith('/')) return (isInProject || /[$~]/.test(written)) && endsIn(wanted, end);
    // A worktree's copy of the file.
    const isCopy = isInProject && project !== null && project !== cwd && isWithin(full, cwd);
    return isCopy && endsIn(wanted, full.slice(cwd.length + 1));
  });
}

/** Each path in the text whose last part is the file's name. The file's own parts may have spaces. */
function pathsEndingLike(text: string, file: string): string[] {
  const [name = '', ...parents] = file.split('/').reverse();
  const paths = [];
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    if (!ENDS_A_NAME.test(text.slice(end, end + 2))) continue;
    let start = at;
    for (const parent of parents) {
      if (!text.endsWith(`${parent}/`, start)) break;
      start -= parent.length + 1;
    }
    while (start > Math.max(0, at - PATH_CHARS_MAX) && !DELIMITER.test(text.charAt(start - 1))) start--;
    // As in "$dir"/name or $(pwd)/name.
    const followsVariable = text[start] === '/' && /\$[\w{}]+"$|[)`]$/.test(text.slice(Math.max(0, start - 64), start));
    paths.push((followsVariable ? '$' : '') + text.slice(start, end));
  }
  return paths;
}
