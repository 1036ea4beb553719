import { Refusal } from './refusals.js';

/** In the order in which a note is looked for. A note is written to the first unless its writer names the other. */
export const NOTE_SCOPES = ['local', 'project'] as const;
export type NoteScope = (typeof NOTE_SCOPES)[number];

/** The tools of `belay mcp`, as rules name them. */
export const NOTE_TOOLS = {
  list: 'mcp__belay__list_notes',
  read: 'mcp__belay__read_note',
  write: 'mcp__belay__write_note',
  forget: 'mcp__belay__forget_note',
} as const;

export const NOTE_BYTES_MAX = 64 * 1024;
/** Of one scope in one project. */
export const NOTES_MAX = 200;
export const NOTE_NAME = /^[A-Za-z0-9][\w-]{0,63}$/;
/** Windows takes a file of such a name for a device, whatever its extension, and cannot check it out. */
const DEVICE = /^(?:con|prn|aux|nul|(?:com|lpt)\d)$/i;

export const noteRefusal = (message: string): Refusal => new Refusal('request_invalid', message);

export function checkNoteName(name: string): void {
  if (!NOTE_NAME.test(name))
    throw noteRefusal('A note\'s name is 1 to 64 letters, digits, "-" and "_", and begins with a letter or a digit.');
  if (DEVICE.test(name)) throw noteRefusal(`"${name}" is the name of a device on Windows. Choose another.`);
}

/** Some file systems would take the two for one file. */
export function checkNoteCase(name: string, others: readonly string[]): void {
  const alike = others.find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  if (alike !== undefined)
    throw noteRefusal(`"${name}" differs only by case from the note "${alike}". Use that name, or another altogether.`);
}

export function checkNoteText(text: string): void {
  if (text.trim() === '')
    throw noteRefusal('The content is empty, so nothing was changed. To delete a note, forget it.');
  if (text.includes('\0')) throw noteRefusal('A note is text, and may hold no NUL character.');
  if (new TextEncoder().encode(text).length > NOTE_BYTES_MAX)
    throw noteRefusal(`A note may be at most ${NOTE_BYTES_MAX / 1024} KiB. Shorten it, or split it into several.`);
}
