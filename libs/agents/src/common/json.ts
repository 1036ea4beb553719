import { readFile, stat } from 'node:fs/promises';

export type JsonObject = Readonly<Record<string, unknown>>;

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// These three read JSON that an agent or a user wrote. A value of the wrong type counts as absent.
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const textIn = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

/** Copies a table of lists, such as an agent's hooks by event, and appends the item to each of the named lists. */
export function appendToLists(table: unknown, names: readonly string[], item: unknown): JsonObject {
  const lists = objectIn(table);
  return { ...lists, ...Object.fromEntries(names.map((name) => [name, [...listIn(lists[name]), item]])) };
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /"(?:[^"\\]|\\.)*"|,(?=\s*[\]}])/g;

/** Settings files may have comments, and a comma before a closing bracket. */
export function parseSettings(text: string): JsonObject | undefined {
  const keepStrings = (found: string) => (found.startsWith('"') ? found : '');
  return parseObject(text.replace(STRING_OR_COMMENT, keepStrings).replace(STRING_OR_LAST_COMMA, keepStrings));
}

/** Undefined when there is no such file. A pipe or a device is not read, since that could wait for ever. */
export async function readText(path: string): Promise<string | undefined> {
  try {
    return (await stat(path)).isFile() ? await readFile(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** The objects in a file of JSON Lines. None when it cannot be read. */
export async function readJsonLines(path: unknown): Promise<JsonObject[]> {
  const text = typeof path === 'string' ? await readText(path) : undefined;
  return (text ?? '').split('\n').map(parseObject).filter(isObject);
}

export async function readSettings(path: string): Promise<JsonObject | undefined> {
  return parseSettings((await readText(path)) ?? '');
}
