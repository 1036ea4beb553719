import type { Word } from './word.js';

/** `posix` is a shell that may not be bash, and so reads some of bash's syntax as something else. */
export type Dialect = 'bash' | 'posix';

/** Something that a simple command brings about besides running its own program. */
export type Effect =
  /** A guessed is a best guess at what runs. It can be denied, and needs no allow. */
  | { readonly runs: readonly Word[]; readonly guessed?: boolean }
  | { readonly script: string; readonly dialect: Dialect; readonly guessed?: boolean }
  | { readonly assigns: string }
  /** Fills a variable with data, as a loop or `read` does, without exporting it. */
  | { readonly binds: string }
  | { readonly writes: Word }
  /** After this, a relative path (`directory`) or any path (`links`) may lead somewhere else. */
  | { readonly changes: 'directory' | 'links' }
  | { readonly unreadable: string };

export function scriptIn(word: Word | undefined, dialect: Dialect): Effect[] {
  if (!word) return [{ unreadable: 'the script is missing' }];
  if (!word.expansion) return [{ script: word.text, dialect }];
  return [{ unreadable: 'the script needs expanding' }, { script: word.text, dialect, guessed: true }];
}
