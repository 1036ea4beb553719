import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { NOTE_SCOPES, NOTES_MAX, type NoteScope } from '#domain/agent-notes';
import { isInside } from '#domain/policy/path-glob';
import { displayLine } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import type { DataFolder } from '#platform/data-folder';
import { real } from '../sandbox/mounts.js';
import { projectOf } from '../workspaces/project.js';
import { NoteFolder, type Walls } from './note-folder.js';

const FIRST_LINE_CHARS = 120;

export interface ListedNote {
  readonly scope: NoteScope;
  /** Null for a problem of the whole scope. */
  readonly name: string | null;
  readonly firstLine?: string;
  /** A local note of this name is read in its place. */
  readonly shadowed?: true;
  readonly problem?: string;
}

/** The folder that holds the local notes of all projects. The data folder itself may be reached through a link. */
export function localNotesRoot(data: DataFolder): string {
  return join(real(data.path) ?? data.path, 'notes');
}

/** Where the notes are for whoever works in a folder. All checkouts of one repository share their local notes. */
export function notePathsFor(folder: string, data: DataFolder, home = homedir()): Record<NoteScope, string> {
  const cwd = real(folder) ?? folder;
  const { root } = projectOf(cwd, '');
  // A repository of dotfiles around a folder is not its project.
  const project = isInside(root, real(home) ?? home) ? cwd : root;
  const label = basename(project)
    .replace(/[^\w-]/g, '_')
    .slice(0, 40);
  return {
    local: join(localNotesRoot(data), `${label}-${hash('sha256', project).slice(0, 16)}`),
    project: join(cwd, '.belay', 'notes'),
  };
}

/** The notes of both scopes. */
export class Notebook {
  readonly folders: Readonly<Record<NoteScope, NoteFolder>>;

  constructor(paths: Readonly<Record<NoteScope, string>>, walls?: Walls) {
    this.folders = {
      local: new NoteFolder('local', paths.local),
      project: new NoteFolder('project', paths.project, walls),
    };
  }

  /** A local note that cannot be read is an error, so that the project's never passes for it. */
  find(name: string, only?: NoteScope): { scope: NoteScope; text: string } | undefined {
    for (const scope of only ? [only] : NOTE_SCOPES) {
      const text = this.folders[scope].read(name);
      if (text !== undefined) return { scope, text };
    }
    return undefined;
  }

  list(): ListedNote[] {
    const [local, project] = [listed(this.folders.local), listed(this.folders.project)];
    const isShadowed = ({ name }: ListedNote) => name !== null && local.some((note) => note.name === name);
    return [...local, ...project.map((note) => (isShadowed(note) ? { ...note, shadowed: true as const } : note))];
  }
}

function listed(folder: NoteFolder): ListedNote[] {
  const { scope, path } = folder;
  const notes: ListedNote[] = [];
  try {
    for (const note of folder.all()) {
      if (notes.length === NOTES_MAX)
        return [...notes, { scope, name: null, problem: `${path} holds more notes than these ${NOTES_MAX}.` }];
      notes.push('text' in note ? { scope, name: note.name, firstLine: firstLineOf(note.text) } : { scope, ...note });
    }
    return notes;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [{ scope, name: null, problem: error.message }];
  }
}

const firstLineOf = (text: string) => displayLine(text.trim().split('\n', 1)[0]?.trim() ?? '', FIRST_LINE_CHARS);
