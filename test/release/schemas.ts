const LOWER_LIMITS = ['minimum', 'minLength', 'minItems'];
const UPPER_LIMITS = ['maximum', 'maxLength', 'maxItems'];

/**
 * How today's JSON Schema breaks a program written against the released one. Each side is `{ schema, document }`, the
 * document being what its references point into. An `input` is sent to Belay, and an `output` comes from it.
 */
export function schemaBreaks(direction, released, today, where) {
  const [before, after] = [released, today].map(({ schema, document }) => fieldsOf([schema], document, where));
  const breaks = [];
  const gone = [];
  for (const [path, was] of before) {
    if (gone.some((parent) => isBelow(path, parent))) continue;
    const now = after.get(path);
    if (now)
      breaks.push(...(direction === 'input' ? inputBreaks : outputBreaks)(was, now).map((why) => `${path} ${why}`));
    else {
      gone.push(path);
      breaks.push(`${path} is gone`);
    }
  }
  for (const [path, { required, parent }] of direction === 'input' ? after : [])
    if (required && before.has(parent) && !before.get(path)?.required) breaks.push(`${path} is newly required`);
  return breaks;
}

function isBelow(path, parent) {
  return path.startsWith(parent) && /^[.[(]/.test(path.slice(parent.length));
}

function inputBreaks(was, now) {
  const takes = (type) => [type, 'any', type === 'integer' && 'number'].some((wider) => now.openTypes.has(wider));
  const isTighter = (limit) =>
    LOWER_LIMITS.includes(limit)
      ? now[limit] > (was[limit] ?? (limit === 'minimum' ? -Infinity : 0))
      : now[limit] < (was[limit] ?? Infinity);
  return [
    ...[...was.openTypes].filter((type) => !takes(type)).map((type) => `no longer takes every ${type}`),
    ...[...was.values]
      .filter((value) => !now.values.has(value) && !takes(typeOf(value)))
      .map((value) => `no longer takes ${JSON.stringify(value)}`),
    ...[...LOWER_LIMITS, ...UPPER_LIMITS].filter(isTighter).map((limit) => `has a tighter ${limit}`),
    ...(was.default === undefined || was.default === now.default ? [] : [`no longer defaults to ${was.default}`]),
  ];
}

/** A new value of an enum is an addition, but a new type is not: a reader of strings does not expect null. */
function outputBreaks(was, now) {
  const [before, after] = [was, now].map(
    ({ openTypes, values }) =>
      new Set([...openTypes, ...[...values].map(typeOf)].map((type) => (type === 'integer' ? 'number' : type))),
  );
  const isListed = (value) => now.values.has(value) || (typeof value === 'boolean' && now.openTypes.has('boolean'));
  if (before.has('any')) return [];
  return [
    ...[...before].filter((type) => !after.has(type)).map((type) => `is no longer ${type}`),
    ...[...after].filter((type) => !before.has(type)).map((type) => `may newly be ${type}`),
    ...[...was.values].filter((value) => !isListed(value)).map((value) => `no longer has ${JSON.stringify(value)}`),
    ...(was.required && !now.required ? ['may newly be missing'] : []),
  ];
}

export function typeOf(value) {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

/** What may stand at each path. An object with a fixed `type` has a path of its own, such as `event(RunEnded)`. */
function fieldsOf(schemas, document, path, about = {}, fields = new Map(), ancestors = []) {
  const options = schemas.flatMap((schema) => alternativesOf(schema, document));
  const field = { ...about, openTypes: new Set(), values: new Set() };
  fields.set(path, field);
  for (const option of options) {
    if (option.enum) for (const value of option.enum) field.values.add(value);
    else field.openTypes.add(option.type ?? 'any');
    for (const key of [...LOWER_LIMITS, ...UPPER_LIMITS, 'default']) field[key] ??= option[key];
  }
  // A schema that holds itself is followed once.
  if (schemas.every((schema) => ancestors.includes(schema))) return fields;
  const descend = (below, step, more) => {
    if (below.length > 0) fieldsOf(below, document, step, more, fields, [...ancestors, ...schemas]);
  };
  descend(
    options.flatMap(({ items, prefixItems }) => prefixItems ?? items ?? []),
    `${path}[]`,
  );

  const variants = new Map();
  for (const option of options.filter(({ type }) => type === 'object')) {
    const tags = option.properties?.type ? alternativesOf(option.properties.type, document) : [];
    const isTagged = tags.length > 0 && tags.every((tag) => tag.enum);
    for (const at of isTagged ? tags.flatMap((tag) => tag.enum.map((name) => `${path}(${name})`)) : [path])
      variants.set(at, [...(variants.get(at) ?? []), option]);
  }
  for (const [at, objects] of variants) {
    if (at !== path) fields.set(at, { openTypes: new Set(['object']), values: new Set() });
    for (const name of new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)))) {
      const required = objects.every((object) => object.required?.includes(name));
      descend(
        objects.flatMap(({ properties }) => properties?.[name] ?? []),
        `${at}.${name}`,
        { required, parent: at },
      );
    }
    descend(
      objects.map((object) => object.additionalProperties).filter((values) => typeOf(values) === 'object'),
      `${at}.*`,
    );
  }
  return fields;
}

/** A schema as a list of plain ones, each of one type, however it spells references, unions and null. */
function alternativesOf(schema, document) {
  const { $ref, allOf = [], anyOf, oneOf, nullable, const: only, ...own } = schema;
  if (only !== undefined) own.enum = [only];
  if (own.properties) own.type ??= 'object';
  const parts = [
    [own.type].flat().map((type) => ({ ...own, type })),
    ...[...($ref ? [resolved({ $ref }, document)] : []), ...allOf].map((part) => alternativesOf(part, document)),
    ...[anyOf, oneOf].filter(Boolean).map((union) => union.flatMap((part) => alternativesOf(part, document))),
  ];
  const all = parts.reduce((some, others) => some.flatMap((one) => others.map((other) => merged(one, other))));
  return [...all, ...(nullable ? [{ type: 'null' }] : [])].flatMap((option) => {
    if (!option.enum) return option;
    if (option.type === 'null') return { type: 'null' };
    const values = option.enum.filter((value) => value !== null);
    return [{ ...option, enum: values }, ...(values.length < option.enum.length ? [{ type: 'null' }] : [])];
  });
}

function merged(one, other) {
  const properties = { ...one.properties, ...other.properties };
  const required = [...(one.required ?? []), ...(other.required ?? [])];
  return { ...one, ...other, type: other.type ?? one.type, properties, required };
}

export function resolved(part, document) {
  if (!part?.$ref) return part;
  const steps = part.$ref.split('/').slice(1).map(decodeURIComponent);
  const target = steps.reduce((parent, step) => parent?.[step], document);
  if (!target) throw new Error(`The reference ${part.$ref} leads nowhere.`);
  return resolved(target, document);
}
