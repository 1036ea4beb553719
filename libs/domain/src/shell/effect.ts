import type { Setting, SimpleCommand, Word } from './word.js';

/** `posix` is a shell that may not be bash, and so reads some of bash's syntax as something else. */
export type Dialect = 'bash' | 'posix';

/** Set if all that is unknown of a command is something that a rule may choose to accept. */
export interface Doubt {
  /** What is in the file that this `source` command names. */
  readonly sourcing?: readonly Word[] | undefined;
  /** Whether a value that bash reads as a number holds a subscript, which can run a command. */
  readonly arithmetic?: true | undefined;
}

/** Something that a simple command brings about besides running its own program. */
export type Effect =
  /** With `guessed`, this is only a best guess at what runs: a rule can deny it, but none has to allow it. */
  | { readonly runs: readonly Word[]; readonly settings?: readonly Setting[]; readonly guessed?: boolean }
  | { readonly script: string; readonly dialect: Dialect; readonly guessed?: boolean }
  /** With no `value`, it may be any. With a `command`, it lasts only for that. */
  | { readonly assigns: string; readonly value?: Word | undefined; readonly command?: SimpleCommand | undefined }
  /** Fills a variable with data, as a loop or `read` does, without exporting it. */
  | { readonly binds: string }
  | { readonly writes: Word }
  /** What follows may run in this folder. */
  | { readonly enters: Word }
  /** After this, a relative path (`directory`) or any path (`links`) may lead somewhere else. */
  | { readonly changes: 'directory' | 'links' }
  /** Tells a person, in a sentence, why the command cannot be judged. */
  | ({ readonly unreadable: string } & Doubt);

export function scriptIn(word: Word | undefined, dialect: Dialect): Effect[] {
  if (!word) return [{ unreadable: 'The script that it should run is missing.' }];
  if (!word.expansion) return [{ script: word.text, dialect }];
  return [
    { unreadable: 'The script holds an expansion, so Belay cannot tell what it would run.' },
    { script: word.text, dialect, guessed: true },
  ];
}
