import { isUtf8 } from 'node:buffer';
import { closeSync, lstatSync, openSync, readdirSync, readSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import {
  checkNoteCase,
  checkNoteName,
  checkNoteText,
  NOTE_BYTES_MAX,
  noteRefusal,
  NOTES_MAX,
  type NoteScope,
} from '#domain/agent-notes';
import { displayLine } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import { replaceFile } from '#platform/replace-file';
import { decodeText } from '#platform/text';
import { makeFolder, withEntry, withFolder, type Opened, type Owner } from './linkless.js';

const EXTENSION = /\.md$/i;

/** What a confined agent could do for itself. The runner does no more on its behalf. */
export interface Walls {
  /** Whom the agent runs as, if not as the runner's own user. */
  readonly owner: Owner | undefined;
  /** Throws a refusal if the sandbox does not give this access to a path. */
  check(path: string, access: 'read' | 'write'): void;
}

/** A note's text, or else why it cannot be read. */
export type StoredNote = { readonly name: string } & ({ readonly text: string } | { readonly problem: string });

/** The notes of one scope in one project, each a Markdown file. Every failure is a refusal that names its cause. */
export class NoteFolder {
  constructor(
    readonly scope: NoteScope,
    /** Absolute, and with no link in it. */
    readonly path: string,
    private readonly walls?: Walls,
  ) {}

  /** In the order of their files. */
  names(): string[] {
    return this.inFolder((folder) => filesIn(folder).map(nameOf));
  }

  /** Reads each note as it is taken. */
  *all(): Generator<StoredNote> {
    const files = this.inFolder(filesIn);
    for (const file of files) {
      const name = nameOf(file);
      try {
        const text = this.inFolder((folder) => this.readIn(folder, files, name));
        if (text !== undefined) yield { name, text };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        yield { name: displayLine(name, 80), problem: displayLine(error.message, 500) };
      }
    }
  }

  /** Undefined only if there is no such note. */
  read(name: string): string | undefined {
    return this.inFolder((folder) => this.readIn(folder, filesIn(folder), name));
  }

  /** Refuses what `write` would refuse by this name, and changes nothing. */
  checkWritable(name: string): void {
    checkNoteName(name);
    const files = this.inFolder(filesIn);
    checkNoteCase(name, files.map(nameOf));
    this.walls?.check(join(this.path, fileOf(name, files)), 'write');
    if (files.length >= NOTES_MAX && !files.map(nameOf).includes(name))
      throw noteRefusal(`There are ${NOTES_MAX} ${this.scope} notes already, which is the most. Forget one first.`);
  }

  write(name: string, text: string): void {
    checkNoteText(text);
    this.checkWritable(name);
    const isPrivate = this.scope === 'local';
    const owner = this.walls?.owner;
    const makeIfMissing = (parent: Opened, next: string) => {
      if (lstatSync(join(parent.handle, next), { throwIfNoEntry: false })) return;
      this.checkMayChange(parent, next);
      makeFolder(parent, next, isPrivate ? 0o700 : 0o777, owner);
    };
    withFolder(this.path, makeIfMissing, (folder) => {
      if (!folder) throw noteRefusal(`${this.path} was removed just now, so nothing was written. Try again.`);
      const file = fileOf(name, filesIn(folder));
      this.checkMayChange(folder, file);
      replaceFile(join(folder.handle, file), text, isPrivate ? 0o600 : 0o666, owner);
    });
  }

  /** Also removes a note that cannot be read, and of a link only the link. Returns whether there was one. */
  remove(name: string): boolean {
    return this.inFolder((folder) => {
      const file = filesIn(folder).find((each) => nameOf(each) === name);
      if (!folder || file === undefined) return false;
      this.checkMayChange(folder, file);
      unlinkSync(join(folder.handle, file));
      return true;
    });
  }

  private inFolder<Result>(use: (folder: Opened | undefined) => Result): Result {
    this.walls?.check(this.path, 'read');
    return withFolder(
      this.path,
      (parent) => this.walls?.owner && this.checkMode(parent, 0o1),
      (folder) => {
        if (folder) this.checkMode(folder, 0o5);
        return use(folder);
      },
    );
  }

  private readIn(folder: Opened | undefined, files: readonly string[], name: string): string | undefined {
    checkNoteName(name);
    checkNoteCase(name, files.map(nameOf));
    const [file, twin] = files.filter((each) => nameOf(each) === name);
    if (!folder || file === undefined) return undefined;
    if (twin !== undefined) throw noteRefusal(`${file} and ${twin} in ${this.path} differ only by case. Remove one.`);
    this.walls?.check(join(this.path, file), 'read');
    return withEntry(folder, file, (entry) => {
      if (entry) this.checkMode(entry, 0o4);
      return entry && textOf(entry);
    });
  }

  private checkMayChange(folder: Opened, entry: string): void {
    this.walls?.check(join(folder.path, entry), 'write');
    this.checkMode(folder, 0o3);
  }

  /** Root passes every check of the system's, so it must make the one that the agent's user would meet. */
  private checkMode({ path, stats }: Opened, bits: number): void {
    const owner = this.walls?.owner;
    if (!owner) return;
    const shift = stats.uid === owner.uid ? 6 : stats.gid === owner.gid ? 3 : 0;
    if (((stats.mode >> shift) & bits) !== bits) throw noteRefusal(`The agent's user has no permission for ${path}.`);
  }
}

const nameOf = (file: string) => file.replace(EXTENSION, '');
const fileOf = (name: string, files: readonly string[]) => files.find((each) => nameOf(each) === name) ?? `${name}.md`;

/** An editor's lock files and the like are hidden. */
function filesIn(folder: Opened | undefined): string[] {
  const all = folder ? readdirSync(folder.handle) : [];
  return all.filter((file) => EXTENSION.test(file) && !file.startsWith('.')).sort();
}

function textOf({ path, handle, stats }: Opened): string {
  if (!stats.isFile()) throw noteRefusal(`${path} is not a plain file. Move it away.`);
  // The file may grow once its size is known, so the limit is on what is read.
  const buffer = Buffer.allocUnsafe(NOTE_BYTES_MAX + 1);
  const fd = openSync(handle, 'r');
  let bytes: Buffer;
  try {
    bytes = buffer.subarray(0, readSync(fd, buffer));
  } finally {
    closeSync(fd);
  }
  if (bytes.length > NOTE_BYTES_MAX)
    throw noteRefusal(`${path} is over ${NOTE_BYTES_MAX / 1024} KiB, which is the most for a note. Shorten it.`);
  const text = decodeText(bytes);
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes)))
    throw noteRefusal(`${path} is not UTF-8 text. Save it as that.`);
  return text.replace(/\r\n?/g, '\n');
}
