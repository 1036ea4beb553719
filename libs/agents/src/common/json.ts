import { readFile, stat } from 'node:fs/promises';
import { getNodeValue, parseTree, type ParseError } from 'jsonc-parser';
import { parseJson } from '#platform/errors';
import { decodeText } from '#platform/text';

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
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

/** Settings may have comments and trailing commas. Undefined when they have any other fault. */
export function parseSettings(text: string): JsonObject | undefined {
  const errors: ParseError[] = [];
  // The library's `parse` would make a `__proto__` key the object's prototype.
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && tree?.type === 'object' ? (getNodeValue(tree) as JsonObject) : undefined;
}

/** Undefined when the file is missing or unreadable. A pipe or a device is not read, since that could wait for ever. */
export async function readText(path: string): Promise<string | undefined> {
  try {
    return (await stat(path)).isFile() ? decodeText(await readFile(path)) : undefined;
  } catch {
    return undefined;
  }
}

export async function readSettings(path: string): Promise<JsonObject | undefined> {
  return parseSettings((await readText(path)) ?? '');
}
