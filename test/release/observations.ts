import { typeOf } from './schemas.js';

/** Fields whose values a program branches on. */
const CODES = ['code', 'check', 'outcome', 'verdict', 'restsOn', 'decision', 'action', 'kind', 'role', 'store'];

/** Objects whose keys are data. */
const MAPS = /\.(env|paths)$/;

/** What was seen of a build, as statements under the name of what showed it. */
export class Observations {
  #seen = new Map();

  state(source, statement) {
    this.#seen.set(source, (this.#seen.get(source) ?? new Set()).add(statement));
  }

  /** Notes the type at each path of a JSON value. An object with a `type` has paths of its own. */
  fields(source, value, path = '') {
    const type = typeOf(value);
    if (path) this.state(source, `${path}: ${type}`);
    if (type === 'array') for (const item of value) this.fields(source, item, `${path}[]`);
    if (type !== 'object') return;
    const at = typeof value.type === 'string' ? `${path}(${value.type})` : path;
    for (const [name, field] of Object.entries(value)) {
      this.fields(source, field, `${at}.${name}`);
      if (CODES.includes(name) && typeof field === 'string') this.state(source, `${at}.${name} = ${field}`);
    }
  }

  /** Notes only the paths, for messages that sample a changing state, in which a field may or may not be null yet. */
  names(source, value, path = '') {
    if (Array.isArray(value)) for (const item of value) this.names(source, item, `${path}[]`);
    if (typeOf(value) !== 'object' || MAPS.test(path)) return;
    const at = typeof value.type === 'string' ? `${path}(${value.type})` : path;
    for (const [name, field] of Object.entries(value)) {
      this.state(source, `${at}.${name}`);
      this.names(source, field, `${at}.${name}`);
    }
  }

  toJSON() {
    return Object.fromEntries([...this.#seen.keys()].sort().map((key) => [key, [...this.#seen.get(key)].sort()]));
  }
}

/** The released statements that today's lack. */
export function missingFrom(today, released) {
  return Object.entries(released).flatMap(([source, statements]) =>
    today[source]
      ? statements.filter((statement) => !today[source].includes(statement)).map((lost) => `${source}: ${lost}`)
      : [`${source} is gone`],
  );
}

/** What every one of several tours showed. The rest came of timing. */
export function commonTo([first, ...others]) {
  return Object.fromEntries(
    Object.entries(first)
      .filter(([source]) => others.every((other) => other[source]))
      .map(([source, all]) => [source, all.filter((one) => others.every((other) => other[source].includes(one)))]),
  );
}
