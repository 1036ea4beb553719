import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '#platform/data-folder';
import { describeError, errorCode } from '#platform/errors';
import { loadNotebook, loadNoteFolder } from '../../../runner/src/offline.js';
import { entriesIn, NOTES_FOLDER, type Entry } from './backup-file.js';

type Warn = (message: string) => void;

async function localNotes(data: DataFolder) {
  const [{ localNotesRoot }, { NoteFolder }] = await Promise.all([loadNotebook(), loadNoteFolder()]);
  const root = localNotesRoot(data);
  return { root, folderOf: (project: string) => new NoteFolder('local', join(root, project)) };
}

/** The local notes of every project. One that cannot be read is named, and costs the backup no other. */
export async function noteEntries(data: DataFolder, warn: Warn): Promise<Entry[]> {
  const { root, folderOf } = await localNotes(data);
  const lacks = (why: string) => warn(`This backup lacks notes that cannot be read: ${why}`);
  const orNone = <Item>(list: () => Iterable<Item>): Item[] => {
    try {
      return [...list()];
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') lacks(describeError(error));
      return [];
    }
  };
  const entries: Entry[] = [];
  for (const project of orNone(() => readdirSync(root)).filter((name) => NOTES_FOLDER.test(name)))
    for (const note of orNone(() => folderOf(project).all())) {
      if ('text' in note) entries.push({ project, note: note.name, text: note.text });
      else lacks(note.problem);
    }
  return entries;
}

/** A note that is here already is newer, and stays. */
export async function restoreNotes(file: string, data: DataFolder, warn: Warn): Promise<void> {
  const { folderOf } = await localNotes(data);
  for await (const entry of entriesIn(file)) {
    if (!('note' in entry)) continue;
    const { project, note, text } = entry;
    const leftOut = (why: string) => warn(`The backup's note "${note}" of ${project} was left out. ${why}`);
    try {
      const present = folderOf(project).read(note);
      if (present === undefined) folderOf(project).write(note, text);
      else if (present !== text) leftOut('There is one of that name here already.');
    } catch (error) {
      leftOut(describeError(error));
    }
  }
}
