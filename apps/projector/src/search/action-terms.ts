import { hash } from 'node:crypto';
import {
  type ActionFilter,
  type ActionView,
  EXACT_FILTERS,
  exactValues,
  namingText,
} from '#domain/projections/views/action-view';
import { nameOf, plainPath, unescaped } from '#domain/projections/views/names-file';

// An action is found by terms: each three characters of its text, and one for each value that a filter can ask for. So
// SQLite intersects any filters at once. Terms only narrow a search, and each hit is then checked against the filter.

const GRAM = 3;
const KNOWN_VALUES_MAX = 10_000;
const knownValues = new Map<string, string>();

export function termsOf(action: ActionView): string {
  const text = namingText(action);
  // Padded, so that its last two characters each begin a term too.
  const terms = [...new Set([text, unescaped(text)])].flatMap((each) => gramsOf(asToken(`${each}  `)));
  for (const name of EXACT_FILTERS) for (const value of exactValues(action, name)) terms.push(termFor(name, value));
  for (const folder of new Set([action.cwd, action.project ?? action.cwd]))
    for (let path = plainPath(folder); path.length > 1; path = path.replace(/\/?[^/]*$/, ''))
      terms.push(termFor('dir', path));
  return terms.join(' ');
}

/** An FTS5 query, which is empty if no term narrows this filter. */
export function termQuery(filter: ActionFilter): string {
  const dir = plainPath(filter.dir ?? '/');
  const terms = [
    ...EXACT_FILTERS.flatMap((name) => (filter[name] ? termFor(name, filter[name].toLowerCase()) : [])),
    ...(dir === '/' ? [] : [termFor('dir', dir)]),
  ].map((term) => `"${term}"`);
  for (const text of [filter.match ?? '', nameOf(filter.file ?? '')].map(asToken)) {
    // A single letter or digit begins so many terms that it is quicker to go through the actions.
    if (text.length >= GRAM) terms.push(...gramsOf(text).map((gram) => `"${gram}"`));
    else if (!/^(?:[a-z\d\u0120]|)$/.test(text)) terms.push(`"${text}"*`);
  }
  return [...new Set(terms)].join(' ');
}

function gramsOf(token: string): string[] {
  const grams = [];
  for (let at = 0; at + GRAM <= token.length; at++) grams.push(token.slice(at, at + GRAM));
  return grams;
}

/** Lower case, with a letter in place of each character that SQLite's tokenizer would split at or could not be given. */
function asToken(text: string): string {
  return text
    .toLowerCase()
    .replaceAll('ς', 'σ') // Which of the two a capital becomes depends on what follows it.
    .replace(/[^a-z\d\u0080-\ud7ff]/g, (unit) => String.fromCharCode(0x100 + (unit.charCodeAt(0) & 0x3ff)));
}

function termFor(name: string, value: string): string {
  const key = `${name}=${value}`;
  if (knownValues.size > KNOWN_VALUES_MAX) knownValues.clear();
  const term = knownValues.get(key) ?? `\u02ff${hash('sha1', key).slice(0, 10)}`;
  knownValues.set(key, term);
  return term;
}
