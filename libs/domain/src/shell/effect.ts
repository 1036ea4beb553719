import type { Word } from './word.js';

/** `posix` is a shell that may not be bash, and so reads some of bash's syntax as something else. */
export type Dialect = 'bash' | 'posix';

/** Something that a simple command brings about besides running its own program. */
export type Effect =
  /** With `guessed`, this is only a best guess at what runs: a rule can deny it, but none has to allow it. */
  | { readonly runs: readonly Word[]; readonly guessed?: boolean }
  | { readonly script: string; readonly dialect: Dialect; readonly guessed?: boolean }
  | { readonly assigns: string }
  /** Fills a variable with data, as a loop or `read` does, without exporting it. */
  | { readonly binds: string }
  | { readonly writes: Word }
  /** After this, a relative path (`directory`) or any path (`links`) may lead somewhere else. */
  | { readonly changes: 'directory' | 'links' }
  /** Tells a person, in a sentence, why the command cannot be judged. */
  | { readonly unreadable: string };

export function scriptIn(word: Word | undefined, dialect: Dialect): Effect[] {
  if (!word) return [{ unreadable: 'The script that it should run is missing.' }];
  if (!word.expansion) return [{ script: word.text, dialect }];
  return [
    { unreadable: 'The script holds an expansion, so Belay cannot tell what it would run.' },
    { script: word.text, dialect, guessed: true },
  ];
}
