import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, parseDocument, type ParsedNode } from 'yaml';
import { ConfigError } from './config-error.js';
import type { TextFile } from './config-file.js';
import { parseFile } from './parse-file.js';
import { Problems } from './problems.js';

const KEY = 'policies';

/** A config's text, cut around its `policies` key, so that all else can be kept to the letter. */
interface Cut {
  readonly before: string;
  readonly section: string;
  readonly after: string;
}

/** The `policies` key of a config as it is written there, with its comments. An empty one if the file has none. */
export function policySectionOf(file: TextFile): { readonly text: string; readonly firstLine: number } {
  const { before, section } = cut(file);
  return { text: section.replaceAll('\r\n', '\n'), firstLine: before.split('\n').length };
}

/** The config's text with another `policies` key. Throws if that would change the meaning of any other key. */
export function withPolicySection(file: TextFile, section: string): string {
  const { before, section: old, after } = cut(file);
  const ended = old.endsWith('\n') && !section.endsWith('\n') ? `${section}\n` : section;
  const text = before + ended.replace(/\r?\n/g, file.text.includes('\r\n') ? '\r\n' : '\n') + after;
  parseFile(text, new Problems(file.path));
  if (isDeepStrictEqual(otherKeysOf(text), otherKeysOf(file.text))) return text;
  throw new ConfigError(
    `Only \`${KEY}\` can be changed here. Indent what belongs to it, and edit other keys in ${file.path}.`,
  );
}

function otherKeysOf(text: string): object {
  return { ...(parseDocument(text, { merge: true }).toJS() as object | null), [KEY]: undefined };
}

function cut({ path, text }: TextFile): Cut {
  const { contents, errors } = parseDocument(text);
  const isBlank = !contents || (isScalar(contents) && contents.value === null);
  if (errors.length > 0 || !(isBlank || isMap(contents))) {
    parseFile(text, new Problems(path));
    throw new ConfigError(`${path}: its \`${KEY}\` cannot be told apart from the rest, so edit the file itself.`);
  }
  const around = (start: number, end: number) => ({
    before: text.slice(0, start),
    section: text.slice(start, end),
    after: text.slice(end),
  });
  const pairs = isMap<ParsedNode, ParsedNode | null>(contents) ? contents.items : [];
  const at = pairs.findIndex(({ key }) => isScalar(key) && key.value === KEY);
  const pair = pairs[at];

  // As in a JSON file.
  if (isMap(contents) && contents.flow) {
    if (pair) return around(pair.key.range[0], (pair.value ?? pair.key).range[1]);
    const { before, after } = around(contents.range[0] + 1, contents.range[0] + 1);
    return { before, section: `"${KEY}": {}`, after: pairs.length > 0 ? `,${after}` : after };
  }
  if (!pair) return { before: text.replace(/[^\n]$/, '$&\n'), section: `${KEY}:\n  rules: []\n`, after: '' };

  const lineStart = (offset: number) => (offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1);
  const [start, next] = [lineStart(pair.key.range[0]), pairs[at + 1]?.key.range[0]];
  const lines = text.slice(start, next === undefined ? undefined : lineStart(next)).split(/(?<=\n)/);
  // Comments at the margin that end the stretch are about the next key.
  const last = lines.findLastIndex((line) => !line.startsWith('#') && line.trim() !== '');
  return around(start, start + lines.slice(0, last + 1).join('').length);
}
